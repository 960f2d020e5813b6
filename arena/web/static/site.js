// Pages work without this. It refreshes what is live, and smooths a few forms.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const sleep = (seconds) => new Promise((wake) => setTimeout(wake, seconds * 1000));

function localiseTimes(root) {
  const format = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
  for (const time of all("time", root)) time.textContent = format.format(new Date(time.dateTime));
}

// The answer holds the region's new self, which says whether it is still live.
async function keepFresh(region) {
  let shown = null;
  while (region.dataset.live) {
    await sleep(region.dataset.every ?? 2);
    if (document.hidden) continue;
    const response = await fetch(region.dataset.live).catch(() => null);
    const html = response?.ok && (await response.text().catch(() => null));
    document.getElementById("offline").hidden = Boolean(html);
    if (response?.redirected) return location.reload();
    if (!html || html === shown) continue;
    shown = html;
    const page = new DOMParser().parseFromString(html, "text/html");
    const fresh = page.querySelector("[data-live], .verdict, .tournament");
    if (!fresh) return region.remove();
    region = replace(region, fresh);
  }
}

// Keeps the reader's focus and sideways scrolling.
function replace(region, fresh) {
  const href = region.contains(document.activeElement) && document.activeElement.getAttribute("href");
  const focused = all("button, [tabindex]", region).indexOf(document.activeElement);
  const scrolled = all(".scroll", region).map((each) => each.scrollLeft);
  localiseTimes(fresh);
  region.replaceWith(fresh);
  all(".scroll", fresh).forEach((each, index) => (each.scrollLeft = scrolled[index] ?? 0));
  const again = all("a", fresh).find((link) => link.getAttribute("href") === href);
  (again ?? all("button, [tabindex]", fresh)[focused])?.focus({ preventScroll: true });
  return fresh;
}

async function reloadWhenBack() {
  do await sleep(2);
  while (!(await fetch("/api/v1/health").catch(() => null))?.ok);
  location.reload();
}

// A picker in the reader's time zone stands in for the field that holds an ISO time.
function pickMoment(field) {
  const picker = Object.assign(document.createElement("input"), { type: "datetime-local" });
  const moment = new Date(field.value);
  if (!isNaN(moment)) picker.value = new Date(moment - moment.getTimezoneOffset() * 60000).toISOString().slice(0, 16);
  picker.addEventListener("change", () => (field.value = picker.value && new Date(picker.value).toISOString()));
  field.type = "hidden";
  field.before(picker);
}

function takeDrops(zone) {
  const input = zone.querySelector("input");
  input.addEventListener("change", () => (zone.querySelector(".chosen").textContent = input.files[0]?.name ?? ""));
  for (const event of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(event, () => zone.classList.toggle("over", event === "dragenter"));
  }
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.addEventListener("click", async ({ target }) => {
  if (target.matches("[data-keep-hash]")) target.hash = location.hash;
  if (target.matches("[data-copy]")) {
    getSelection().selectAllChildren(target.previousElementSibling);
    // The clipboard API exists only under HTTPS, and a classroom's arena often has none.
    if (document.execCommand("copy")) target.textContent = target.dataset.copy;
  }
});

localiseTimes(document);
all("[data-live]").forEach(keepFresh);
all("[data-retry]").forEach(reloadWhenBack);
all("[data-moment]").forEach(pickMoment);
all(".drop").forEach(takeDrops);
for (const field of all("[data-from-hash]")) {
  if (location.hash && !field.value) {
    field.value = location.hash.slice(1);
    field.closest("label").hidden = true;
  }
}
