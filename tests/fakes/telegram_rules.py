"""What the real Bot API refuses with a 400, by its documentation."""

import io
import json
import re

import av

MB = 2**20
ACTIONS = {"typing", "record_voice", "upload_voice", "upload_photo", "upload_document"}


def broken_rule(method, data):
    return next(_broken(method, data), None)


def _broken(method, data):
    text = data.get("text", "")
    units = len(text.encode("utf-16-le")) // 2
    if method in ("sendMessage", "editMessageText") and not text.strip():
        yield "message text is empty"
    if len(text) > 4096 or len(text.encode()) > 32_768:
        yield "message is too long"
    if len(data.get("caption", "")) > 1024:
        yield "message caption is too long"
    if any(each["offset"] + each["length"] > units for each in json.loads(data.get("entities", "[]"))):
        yield "entity ends after the end of the text"
    if any(not 1 <= len(key["callback_data"].encode()) <= 64 for key in keys_of(data)):
        yield "BUTTON_DATA_INVALID"
    if method == "sendMessageDraft" and not (int(data["draft_id"]) and int(data["chat_id"]) > 0):
        yield "a draft needs a private chat and an id other than zero"
    if method == "sendChatAction" and data["action"] not in ACTIONS:
        yield "wrong parameter action in request"
    if method == "sendVoice" and (len(data["voice"]) > 50 * MB or not _is_voice_note(data["voice"])):
        yield "wrong type of the voice note"
    if method == "setWebhook" and not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", data.get("secret_token", "none")):
        yield "secret token contains unallowed characters"
    commands = json.loads(data.get("commands", "[]"))
    if len(commands) > 100 or not all(
        re.fullmatch(r"[a-z0-9_]{1,32}", each["command"]) and 1 <= len(each["description"]) <= 256
        for each in commands
    ):
        yield "BOT_COMMAND_INVALID"


def keys_of(data):
    return [
        key for row in json.loads(data.get("reply_markup", "{}")).get("inline_keyboard", ()) for key in row
    ]


def _is_voice_note(content):
    with av.open(io.BytesIO(content)) as file:
        return (file.format.name, file.streams.audio[0].codec.canonical_name) == ("ogg", "opus")
