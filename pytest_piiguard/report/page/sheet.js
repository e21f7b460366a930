// Finds a table, and the rows of one language or entity in all tables.

const [rows, jump] = ["rows", "jump"].map((id) => document.getElementById(id));

// "pl" is a whole word of a row's name, or else it would find "example" too. Longer words may be a part.
function isWanted(name, wanted) {
  return wanted.length > 2 ? name.includes(wanted) : name.split(/[\s,:-]+/).includes(wanted);
}

function showRows() {
  const wanted = rows.value.trim().toLowerCase();
  for (const name of document.querySelectorAll(".sheet th[scope=row]")) {
    name.parentNode.hidden = wanted !== "" && !isWanted(name.textContent.toLowerCase(), wanted);
  }
  const sections = [...document.querySelectorAll("section")];
  for (const section of sections) section.hidden = wanted !== "" && !section.querySelector("tr:not([hidden]) th[scope=row]");
  for (const part of document.querySelectorAll(".contents, #notes")) part.hidden = wanted !== "";
  document.getElementById("no-rows").hidden = sections.some((section) => !section.hidden);
}

if (rows) {
  rows.oninput = showRows;
  rows.form.onsubmit = (event) => event.preventDefault();
  jump.onchange = () => {
    rows.value = "";
    showRows();
    location.hash = jump.value;
    jump.value = "";
  };
}
