// Without this script every step is shown, one below the other.
const all = (selector) => [...document.querySelectorAll(selector)];
const [sections, rows, [back, next], [figure]] = ["section", "[data-step]", "button", "figure"].map(all);
let now = 0;

function show(wanted) {
  if (!sections.length) return;
  for (const list of [sections, rows]) list[now].classList.remove("now");
  now = Math.max(0, Math.min(sections.length - 1, wanted));
  for (const list of [sections, rows]) list[now].classList.add("now");
  back.disabled = now === 0;
  next.disabled = now === sections.length - 1;
  document.querySelector("output").textContent = `step ${now + 1} of ${sections.length}`;
  const [part, frame] = [rows[now].lastElementChild, figure].map((element) => element.getBoundingClientRect());
  const offset = (start, size) => part[start] + part[size] / 2 - frame[start] - frame[size] / 2;
  figure.scrollBy(offset("left", "width"), offset("top", "height"));
}

const moves = { ArrowRight: 1, PageDown: 1, " ": 1, l: 1, ArrowLeft: -1, PageUp: -1, h: -1, Home: -Infinity, End: Infinity };
addEventListener("keydown", (event) => {
  const pressesButton = event.key === " " && event.target.matches("button");
  if (!moves[event.key] || pressesButton || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  show(now + moves[event.key]);
});
back.onclick = () => show(now - 1);
next.onclick = () => show(now + 1);
rows.forEach((row, n) => (row.onclick = () => show(n)));
document.body.classList.add("stepping");
document.querySelector("nav").hidden = false;
show(0);
