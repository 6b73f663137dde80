// Filters the episodes. Without it the page is whole, and shows them all.
const form = document.getElementById("filters");
const episodes = [...document.querySelectorAll(".episode")];
const selects = form ? [...form.elements] : [];
for (const select of selects) {
  const values = new Set(episodes.map((episode) => episode.dataset[select.name]));
  for (const value of [...values].sort()) select.add(new Option(value, value));
  select.addEventListener("change", () => {
    for (const episode of episodes) {
      episode.hidden = selects.some((each) => each.value && each.value !== episode.dataset[each.name]);
    }
  });
  form.hidden = false;
}
