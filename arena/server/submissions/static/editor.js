// Makes a textarea fit for code: line numbers, indenting, a marked line, and a draft that is kept.
const INDENT = "    ";

// Unlike setting its value, this can be undone.
function type(area, text) {
  document.execCommand(text ? "insertText" : "delete", false, text);
}

function lineStart(area) {
  return area.value.slice(0, area.selectionStart).lastIndexOf("\n") + 1;
}

function indent(area, outwards) {
  const { selectionStart: start, selectionEnd: end, value } = area;
  if (start === end && !outwards) return type(area, INDENT);
  const first = lineStart(area);
  const last = (value + "\n").indexOf("\n", Math.max(start, end - 1));
  const before = value.slice(first, last);
  const after = outwards ? before.replace(/^( {1,4}|\t)/gm, "") : before.replace(/^(?=.)/gm, INDENT);
  if (after === before) return;
  area.setSelectionRange(first, last);
  type(area, after);
  const caret = Math.max(first, start + after.length - before.length);
  if (start === end) area.setSelectionRange(caret, caret);
  else area.setSelectionRange(first, first + after.length);
}

function newLine(area) {
  const line = area.value.slice(lineStart(area), area.selectionStart);
  type(area, "\n" + line.match(/^[ \t]*/)[0] + (line.trimEnd().endsWith(":") ? INDENT : ""));
}

function takeKeys(area) {
  let leaving = false; // after Escape, Tab moves on as it does everywhere else
  area.addEventListener("keydown", (event) => {
    if (event.key === "Shift" || event.isComposing) return;
    const command = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && command) area.form.querySelector("[name=source]").click();
    else if (event.key === "Enter") newLine(area);
    else if (event.key === "Tab" && !leaving && !command && !event.altKey) indent(area, event.shiftKey);
    else return void (leaving = event.key === "Escape");
    leaving = false;
    event.preventDefault();
  });
}

// Sends the draft to the arena, one request at a time. Returns a function that says it has changed.
function keepDraft(area, original, unsaved) {
  const { key, base } = area.form.elements;
  let saved = area.value;
  let saving = false;
  let signedOut = false;

  async function save() {
    const code = area.value;
    const body = new FormData();
    body.set("key", key.value);
    body.set("base", base.value);
    if (code !== original) body.set("code", code);
    // With keepalive it outlives the page, but may hold only 64 KB.
    const options = { method: "POST", body, keepalive: code.length < 20_000 };
    const response = await fetch("/submit/draft", options).catch(() => null);
    signedOut = Boolean(response?.redirected) || response?.status === 403;
    unsaved.hidden = response?.status === 204;
    if (unsaved.hidden) saved = code;
  }

  async function catchUp() {
    if (saving) return;
    saving = true;
    while (saved !== area.value) {
      await save();
      await new Promise((wake) => setTimeout(wake, unsaved.hidden ? 500 : 2000));
    }
    saving = false;
  }

  let handingIn = false;
  addEventListener("pagehide", () => saved !== area.value && !handingIn && area.isConnected && save());
  addEventListener("beforeunload", (event) => unsaved.hidden || handingIn || event.preventDefault());
  area.form.addEventListener("submit", async (event) => {
    if (!signedOut) return void (handingIn = event.submitter?.name === "source");
    event.preventDefault(); // leaving the page would lose what is typed
    await save();
    if (signedOut) unsaved.scrollIntoView();
    else area.form.requestSubmit(event.submitter);
  });
  return catchUp;
}

function edit(editor) {
  const area = editor.querySelector("textarea");
  const gutter = editor.querySelector(".gutter");
  const notice = editor.querySelector(".draft");
  const { original } = editor.dataset;
  const keep = keepDraft(area, original, editor.querySelector(".unsaved"));
  const line = Number(editor.dataset.line);

  function draw() {
    const edited = area.value !== original;
    const rows = area.value.split("\n").map((_, index) => {
      const number = Object.assign(document.createElement("div"), { textContent: index + 1 });
      number.classList.toggle("at-fault", index + 1 === line && !edited);
      return number;
    });
    gutter.replaceChildren(...rows);
    gutter.scrollTop = area.scrollTop;
    notice.hidden = !edited;
  }

  draw();
  takeKeys(area);
  area.addEventListener("input", () => (keep(), draw()));
  area.addEventListener("scroll", () => (gutter.scrollTop = area.scrollTop));
  notice.querySelector("button").addEventListener("click", () => {
    area.select();
    area.focus();
    type(area, original);
  });

  const marked = gutter.querySelector(".at-fault");
  if (marked) {
    const start = original.split("\n", line).join("\n").lastIndexOf("\n") + 1;
    area.setSelectionRange(start, start);
    area.focus({ preventScroll: true });
    area.scrollTop = marked.offsetTop - area.clientHeight / 3;
  }
}

document.querySelectorAll(".editor").forEach(edit);
