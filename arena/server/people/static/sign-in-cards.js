// Prints the sign-in cards, with the address by which the class reaches the arena.
document.querySelector("#print")?.addEventListener("click", () => print());
document.querySelector("#address")?.addEventListener("input", ({ target }) => {
  for (const link of document.querySelectorAll(".sign-in-card code")) {
    const secret = link.textContent.split("#").at(-1);
    link.textContent = `${target.value.trim().replace(/\/+$/, "")}/sign-in#${secret}`;
  }
});
