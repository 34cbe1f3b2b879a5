// A wide table scrolls sideways, which a keyboard can do only if it takes focus. Zensical wraps tables once it has loaded.
document$.subscribe(() => {
  for (const wrapper of document.querySelectorAll(".md-typeset__scrollwrap")) wrapper.tabIndex = 0;
});
