const map = document.getElementById("map"), tip = document.getElementById("tip"), view = map.viewBox.baseVal;
const whole = { x: view.x, y: view.y, width: view.width, height: view.height };
const inMap = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());

function show({ x, y, width, height }) { Object.assign(view, { x, y, width, height }); }

function zoom(factor, at = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) {
  const width = Math.min(Math.max(view.width * factor, whole.width / 500), whole.width * 2), by = width / view.width;
  show({ x: at.x - (at.x - view.x) * by, y: at.y - (at.y - view.y) * by, width, height: view.height * by });
}

function light(loop) {
  map.classList.toggle("focused", loop !== undefined);
  for (const part of document.querySelectorAll("[data-loop]")) part.classList.toggle("lit", part.dataset.loop === loop);
}

let grabbed = null;
map.addEventListener("wheel", (event) => { event.preventDefault(); zoom(event.deltaY > 0 ? 1.2 : 1 / 1.2, inMap(event)); }, { passive: false });
map.addEventListener("pointerdown", (event) => { grabbed = inMap(event); map.setPointerCapture(event.pointerId); });
map.addEventListener("lostpointercapture", () => { grabbed = null; });
map.addEventListener("pointerleave", () => { tip.hidden = true; });
map.addEventListener("pointermove", (event) => {
  if (grabbed) {
    const now = inMap(event);
    view.x += grabbed.x - now.x;
    view.y += grabbed.y - now.y;
  }
  tip.hidden = !event.target.dataset.tip;
  tip.textContent = event.target.dataset.tip ?? "";
  tip.style.left = `${event.clientX + 14}px`;
  tip.style.top = `${event.clientY + 14}px`;
});
document.addEventListener("pointerover", (event) => light(event.target.closest("[data-loop]")?.dataset.loop));
document.getElementById("zoom-in").onclick = () => zoom(1 / 1.5);
document.getElementById("zoom-out").onclick = () => zoom(1.5);
document.getElementById("zoom-fit").onclick = () => show(whole);
for (const row of document.querySelectorAll("tr[data-loop]")) {
  row.onclick = () => {
    const box = map.querySelector(`g[data-loop="${row.dataset.loop}"]`).getBBox();
    const margin = Math.max(box.width, box.height, 10) / 8;
    show({ x: box.x - margin, y: box.y - margin, width: box.width + 2 * margin, height: box.height + 2 * margin });
  };
}
