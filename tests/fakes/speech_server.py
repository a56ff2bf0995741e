"""OpenAI's two audio endpoints. It speaks with a tone, and hears what it is told to."""

from aiohttp import web

from tests.fakes.server import LoopbackServer
from tests.recordings import recorded, tone


class SpeechServer(LoopbackServer):
    def __init__(self):
        self.hears = "I keep bees."
        self.status = 200
        self.uploads = []
        self.spoken = []
        self.keys = set()

    def routes(self):
        return [
            web.post("/v1/audio/transcriptions", self._transcribe),
            web.post("/v1/audio/speech", self._speak),
        ]

    def config(self, **stt):
        server = {"api_base": f"{self.url}/v1", "model": "remote"}
        return {"stt": server | stt, "tts": server | {"voice": "kim"}}

    async def _transcribe(self, request):
        form = await request.post()
        self.keys.add(request.headers.get("Authorization"))
        if self.status != 200 or not form["file"].filename.endswith(".ogg"):
            return web.json_response({"error": {"message": "no"}}, status=max(self.status, 400))
        self.uploads.append({**form, "file": form["file"].file.read()})
        return web.json_response({"text": self.hears})

    async def _speak(self, request):
        body = await request.json()
        if self.status != 200 or len(body["input"]) > 4096 or body["response_format"] != "mp3":
            return web.json_response({"error": {"message": "no"}}, status=max(self.status, 400))
        self.spoken.append(body["input"])
        return web.Response(body=recorded(tone(0.5), "mp3", "libmp3lame"))
