// Takes a sign-in link or an invitation from the address, also when one is pasted into this tab.
const byLink = document.querySelector("#by-link");

async function useLink(secret) {
  const form = byLink.querySelector("form");
  const { key, link, owner, new_password } = form.elements;
  const body = new URLSearchParams({ key: key.value, link: secret });
  const response = await fetch("/sign-in/owner", { method: "POST", body });
  if (response.redirected) return location.reload(); // someone has signed in or out meanwhile
  const name = await response.json();
  form.reset();
  link.value = name ? secret : "";
  owner.value = name ?? "";
  owner.closest("label").hidden = !name;
  for (const each of [link.closest("label"), document.querySelector("#for-organiser"), document.querySelector("#used")]) {
    each.hidden = Boolean(name);
  }
  byLink.open = Boolean(name);
  document.querySelector("#by-password").open = !name;
  new_password.focus();
}

function useAddress() {
  const secret = location.hash.slice(1);
  const invitation = document.querySelector("[name=invitation]");
  if (!secret || secret === "main") return;
  if (byLink) useLink(secret);
  if (invitation) {
    invitation.value = secret;
    invitation.closest("label").hidden = true;
  }
}

addEventListener("hashchange", useAddress);
useAddress();
for (const repeated of document.querySelectorAll("[data-differs]")) {
  repeated.form.addEventListener("input", () => {
    const same = repeated.value === repeated.form.elements.new_password.value;
    repeated.setCustomValidity(same ? "" : repeated.dataset.differs);
  });
}
