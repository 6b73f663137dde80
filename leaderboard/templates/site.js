// Behind a proxy, or as a static copy, only the browser knows the site's address.
for (const placeholder of document.querySelectorAll(".here")) {
  placeholder.textContent = new URL(".", location.href).href.replace(/\/$/, "");
}
