// The chat page. All HTML that it inserts was rendered, and escaped, by the server.

const $ = (id) => document.getElementById(id);
const [log, draft, composer, text] = ["log", "draft", "composer", "text"].map($);
const limits = JSON.parse(composer.dataset.limits);
const IDLE_MS = 10 * 60_000;
const DRAFT_LINGER_MS = 1500; // It stays until the finished reply takes its place.
const RECORDING_MS = 590_000;

let attached = [];
let unsent = null; // A message whose fate is unknown keeps its id, so that a second try cannot double it.
let stream, idleTimer, draftTimer, recorder;

function post(path, body) {
  return fetch(path, { method: "POST", headers: { "X-CSRF": composer.dataset.csrf }, body });
}

function trouble(message) {
  $("trouble").textContent = message;
  $("trouble").hidden = !message;
}

function keepingBottom(change) {
  const wasAtBottom = log.scrollHeight - log.scrollTop - log.clientHeight < 120;
  change();
  if (wasAtBottom) log.scrollTop = log.scrollHeight;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// What arrives

function onDraft(html) {
  clearTimeout(draftTimer);
  $("stop").hidden = html === null;
  if (html === null) {
    draftTimer = setTimeout(() => (draft.hidden = true), DRAFT_LINGER_MS);
    return;
  }
  keepingBottom(() => {
    draft.firstElementChild.innerHTML = html;
    draft.hidden = false;
  });
}

function onSaid(said) {
  keepingBottom(() => {
    if (said.audio) {
      const audio = element("audio", { src: said.audio, controls: true, autoplay: true });
      $(said.id)?.firstElementChild.append(audio);
      return;
    }
    $("off-record").hidden = !said.offRecord;
    if ($("stop").hidden) draft.hidden = true;
    const pressed = said.pressed && $(said.pressed);
    if (pressed && said.inPlace) {
      const hadFocus = pressed.contains(document.activeElement);
      pressed.outerHTML = said.html;
      if (hadFocus) ($(said.id).querySelector("button") ?? text).focus();
      return;
    }
    if (pressed?.contains(document.activeElement)) text.focus();
    pressed?.querySelector(".choices")?.remove();
    if (!$(said.id)) draft.insertAdjacentHTML("beforebegin", said.html);
    else if (said.html.includes("data-command")) $(said.id).outerHTML = said.html;
    log.querySelector(".empty")?.remove();
  });
  if (said.receipt) post(`/chat/seen/${said.receipt}`).then(() => said.reload && location.reload());
}

function listen() {
  if (stream && stream.readyState !== EventSource.CLOSED) return;
  stream = new EventSource("/chat/events");
  stream.addEventListener("draft", (event) => onDraft(JSON.parse(event.data)));
  stream.addEventListener("said", (event) => onSaid(JSON.parse(event.data)));
  stream.onopen = () => trouble("");
  stream.onerror = () => trouble(composer.dataset.offline);
}

// A page that nobody is looking at leaves unasked messages to Telegram.
function onActivity() {
  clearTimeout(idleTimer);
  const yields = composer.dataset.yields === "true";
  if (yields && document.hidden) return stream?.close();
  listen();
  if (yields) idleTimer = setTimeout(() => stream.close(), IDLE_MS);
}

// What is sent

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(reader.error);
    reader.onload = () => {
      const data = reader.result.slice(reader.result.lastIndexOf(",") + 1);
      resolve({ name: file.name ?? "", type: file.type, data: file.size ? data : "" });
    };
    reader.readAsDataURL(file);
  });
}

async function send(message, files = [], id = crypto.getRandomValues(new Uint32Array(4)).join("-")) {
  try {
    const body = JSON.stringify({ id, ...message, files: await Promise.all(files.map(encoded)) });
    const answer = await post("/chat/send", body);
    if (answer.status === 401) location.reload();
    trouble(answer.ok ? "" : await answer.text());
    return answer.ok ? null : id;
  } catch {
    trouble(composer.dataset.offline);
    return id;
  }
}

async function submit() {
  const [words, files] = [text.value.trim(), attached];
  if (!words && !files.length) return;
  const lines = [...files.map(label), words].filter(Boolean).join("\n");
  const bubble = element("div", { className: "bubble" }, element("p", { className: "plain", dir: "auto" }, lines));
  const mine = element("article", { className: "message user" }, bubble);
  log.querySelector(".empty")?.remove();
  draft.before(mine);
  log.scrollTop = log.scrollHeight;
  text.value = "";
  attach([]);
  showMenu();
  const id = await send({ text: words }, files, unsent?.lines === lines ? unsent.id : undefined);
  unsent = id && { id, lines };
  if (unsent) {
    mine.remove();
    text.value = [words, text.value].filter(Boolean).join("\n");
    attach(files);
  }
}

function label(file) {
  return file.name ? `📎 ${file.name}` : "🎙";
}

function attach(files) {
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (files.length > limits.files || size > limits.all || files.some((file) => file.size > limits.file)) {
    return trouble(composer.dataset.tooBig);
  }
  attached = files;
  const without = (file) => () => attach(attached.filter((other) => other !== file));
  $("attached").replaceChildren(
    ...files.map((file) => element("button", { type: "button", onclick: without(file) }, `${label(file)} ✕`)),
  );
}

async function record() {
  if (recorder) return recorder.stop();
  try {
    const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
    recorder = new MediaRecorder(microphone);
    const limit = setTimeout(record, RECORDING_MS);
    recorder.ondataavailable = ({ data }) => {
      clearTimeout(limit);
      microphone.getTracks().forEach((track) => track.stop());
      recorder = null;
      $("record").ariaPressed = false;
      attach([...attached, new Blob([data], { type: "audio/webm" })]);
      submit();
    };
    recorder.start();
    $("record").ariaPressed = true;
  } catch {
    trouble(composer.dataset.noMicrophone);
  }
}

function showMenu() {
  const typed = text.value.toLowerCase();
  const items = [...$("menu").children];
  for (const item of items) item.hidden = !(typed && item.firstElementChild.value.startsWith(typed));
  $("menu").hidden = items.every((item) => item.hidden);
}

composer.onsubmit = (event) => {
  event.preventDefault();
  submit();
};
text.oninput = showMenu;
text.onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    submit();
  }
};
document.onkeydown = (event) => {
  if (event.key === "Escape" && !$("stop").hidden) $("stop").click();
};
text.onpaste = (event) => {
  if (!event.clipboardData.getData("text")) attach([...attached, ...event.clipboardData.files]);
};
$("menu").onclick = (event) => {
  const chosen = event.target.closest("button");
  if (!chosen) return;
  text.value = `${chosen.value} `;
  showMenu();
  text.focus();
};
$("attach").onclick = () => $("files").click();
$("files").onchange = () => {
  attach([...attached, ...$("files").files]);
  $("files").value = "";
  text.focus();
};
$("record").onclick = record;
$("stop").onclick = () => send({ text: "/stop" });
log.onclick = (event) => {
  const button = event.target.closest("[data-command]");
  if (button) send({ text: button.dataset.command, pressed: button.closest("article").id });
};
for (const name of ["visibilitychange", "keydown", "pointerdown", "pointermove"]) {
  document.addEventListener(name, onActivity);
}
log.scrollTop = log.scrollHeight;
onActivity();
