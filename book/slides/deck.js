// Shows one slide at a time. The URL's fragment holds its number.
/** @type {NodeListOf<HTMLElement>} */
const slides = document.querySelectorAll("main > section");
const KEY_STEPS = {
  ArrowRight: 1,
  ArrowDown: 1,
  PageDown: 1,
  " ": 1,
  End: Infinity,
  ArrowLeft: -1,
  ArrowUp: -1,
  PageUp: -1,
  Home: -Infinity,
};
let currentNumber;

function showSlide(number) {
  currentNumber = Math.min(Math.max(number, 1), slides.length);
  for (const [index, slide] of slides.entries()) {
    slide.classList.toggle("current", index + 1 === currentNumber);
  }
  document.querySelector("nav output").textContent = `${currentNumber} / ${slides.length}`;
  history.replaceState(null, "", `#${currentNumber}`);
}

function showLinkedSlide() {
  showSlide(Number.parseInt(location.hash.slice(1), 10) || 1);
}

function fitToWindow() {
  const { offsetWidth, offsetHeight } = slides[0];
  const scale = Math.min(innerWidth / offsetWidth, innerHeight / offsetHeight);
  document.body.style.setProperty("--scale", String(scale));
}

addEventListener("keydown", (event) => {
  if (!(event.key in KEY_STEPS) || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === " " && event.target instanceof HTMLButtonElement) return;
  event.preventDefault();
  showSlide(currentNumber + KEY_STEPS[event.key]);
});
for (const button of document.querySelector("nav").querySelectorAll("button")) {
  button.addEventListener("click", () => showSlide(currentNumber + Number(button.dataset.step)));
}
addEventListener("hashchange", showLinkedSlide);
addEventListener("resize", fitToWindow);
showLinkedSlide();
fitToWindow();
