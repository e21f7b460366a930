// Lets the button beside each command copy it.
for (const one of all(".copy")) one.onclick = () => copy(one.closest(".command").querySelector("pre").textContent, one);
