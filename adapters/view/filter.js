const items = [...document.querySelectorAll(".item")].map((node) => [node, node.textContent.toLowerCase()]);
document.getElementById("filter").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/).filter(Boolean);
  let shown = 0;
  for (const [node, text] of items) {
    node.hidden = !words.every((word) => text.includes(word));
    if (!node.hidden) shown++;
  }
  document.getElementById("matches").value = words.length ? `${shown} of ${items.length}` : "";
});
