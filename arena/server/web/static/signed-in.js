// A page is for whoever was signed in when it was made, and goes when they do.
const { user, key, signedOut } = document.body.dataset;
const tabs = new BroadcastChannel("signed in");

function leave() {
  document.body.replaceChildren();
  location.reload();
}

// Drafts used to be kept in the browser, as draft/USER/BOT. Their author's visit moves them.
async function moveOldDrafts() {
  const prefix = `draft/${user}/`;
  const names = Object.keys(localStorage).filter((name) => name.startsWith(prefix));
  for (const name of names) {
    const body = new FormData();
    const fields = { key, bot: name.slice(prefix.length), code: JSON.parse(localStorage[name]).code };
    for (const field of Object.entries(fields)) body.set(...field);
    const response = await fetch("/submit/draft", { method: "POST", body });
    if (response.status !== 204) return;
    localStorage.removeItem(name);
  }
  if (names.length && location.pathname === "/submit") location.reload();
}

if (user) {
  tabs.onmessage = ({ data }) => data !== user && leave();
  addEventListener("pageshow", ({ persisted }) => persisted && leave());
  moveOldDrafts().catch(() => {}); // a browser may refuse storage
}
if (user || signedOut !== undefined) tabs.postMessage(user ?? "");
