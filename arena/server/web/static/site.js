// Pages work without this. It refreshes what is live, and smooths a few forms.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const sleep = (seconds) => new Promise((wake) => setTimeout(wake, seconds * 1000));

// The answer holds the region's new self, by its id, which says whether it is still live.
// `data-every` is the pause in seconds; with 0, a region is loaded as soon as its page is.
async function keepFresh(region) {
  let shown = null;
  while (region.dataset.live) {
    await sleep(region.dataset.every ?? 2);
    const response = document.hidden ? null : await fetch(region.dataset.live).catch(() => null);
    if (response?.redirected) return location.reload();
    const html = response?.ok && (await response.text().catch(() => null));
    document.getElementById("offline").hidden = Boolean(html) || document.hidden;
    if (!html) {
      await sleep(1);
      continue;
    }
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById(region.id);
    if (!fresh) return region.remove();
    const content = fresh.outerHTML.replaceAll(/name="once" value="\w+"/g, "");
    if (content !== shown) region = replace(region, fresh);
    shown = content;
  }
}

// Keeps the reader's focus and sideways scrolling.
function replace(region, fresh) {
  const href = region.contains(document.activeElement) && document.activeElement.getAttribute("href");
  const focused = all("button, [tabindex]", region).indexOf(document.activeElement);
  const scrolled = all(".scroll", region).map((each) => each.scrollLeft);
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

function takeDrops(zone) {
  const input = zone.querySelector("input");
  input.addEventListener("change", () => (zone.querySelector(".chosen").textContent = input.files[0]?.name ?? ""));
  for (const event of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(event, () => zone.classList.toggle("over", event === "dragenter"));
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !confirm(question)) return event.preventDefault();
  if (form.matches("[data-keep-hash]")) form.setAttribute("action", form.getAttribute("action") + location.hash);
});
document.addEventListener("click", async ({ target }) => {
  if (target.matches("a[data-keep-hash]")) target.hash = location.hash;
  if (target.matches("[data-copy]")) {
    getSelection().selectAllChildren(target.previousElementSibling);
    // The clipboard API exists only under HTTPS, and a classroom's arena often has none.
    if (document.execCommand("copy")) target.textContent = target.dataset.copy;
  }
});

document.cookie = `arena_zone=${encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone)}; path=/; max-age=31536000; samesite=lax`;
all("[data-live]").forEach(keepFresh);
all("[data-retry]").forEach(reloadWhenBack);
all(".drop").forEach(takeDrops);
