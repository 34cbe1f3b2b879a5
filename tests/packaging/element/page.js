import "kalends/element";

window.sent = [];
document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  window.sent.push(new FormData(event.target).get("when"));
});

if (location.search === "?react") await import("./react.js");
