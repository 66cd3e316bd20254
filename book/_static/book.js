// Corrections to the behaviour of the theme and its extensions. Runs before DOMContentLoaded.
(() => {
  /** Make the whole title of a folded admonition toggle it, including a link inside the title. */
  function forwardTitleClicks() {
    // sphinx-togglebutton's own handler throws unless the target is the title or its button.
    const forwardClick = (event) => {
      const title = event.target.closest(".admonition.toggle > .admonition-title");
      const button = title?.querySelector(".toggle-button");
      if (!button || event.target === button) return;
      event.preventDefault();
      event.stopPropagation();
      button.click();
    };
    document.addEventListener("click", forwardClick, { capture: true });
  }

  /** Close a modal dialog, such as a sidebar's, when one of its links is followed. */
  function closeDialogOnNavigation() {
    document.addEventListener("click", (event) => {
      if (!(event.target instanceof Element)) return;
      event.target.closest("a[href]")?.closest("dialog")?.close();
    });
  }

  /** Keep `data-overflow` on each table's scroll container equal to the sides that hide columns. */
  function markScrollableTables() {
    const updateOverflow = (container) => {
      const { scrollLeft, scrollWidth, clientWidth } = container;
      const sides = [
        scrollLeft > 1 && "left",
        scrollLeft + clientWidth < scrollWidth - 1 && "right",
      ];
      container.dataset.overflow = sides.filter(Boolean).join(" ");
    };
    const findContainer = (element) =>
      element.closest(".frame, .pst-scrollable-table-container, .output");
    const resizeObserver = new ResizeObserver((entries) =>
      // The hint changes the container's height, which an observer's callback must not do.
      requestAnimationFrame(() =>
        entries
          .map(({ target }) => findContainer(target))
          .filter(Boolean)
          .forEach(updateOverflow),
      ),
    );
    const observeTables = () => {
      for (const table of document.querySelectorAll("article table")) {
        const container = findContainer(table);
        if (!container || container.onscroll) continue;
        container.onscroll = () => updateOverflow(container);
        resizeObserver.observe(table);
        resizeObserver.observe(container);
      }
    };
    observeTables();
    // The explorer creates tables after the page loads.
    new MutationObserver(observeTables).observe(document.querySelector("main"), {
      childList: true,
      subtree: true,
    });
  }

  /** Print in the light theme, and restore the reader's theme afterwards. */
  function printInLightTheme() {
    const { dataset } = document.documentElement;
    let screenTheme;
    addEventListener("beforeprint", () => {
      screenTheme ??= dataset.theme;
      dataset.theme = "light";
    });
    addEventListener("afterprint", () => {
      dataset.theme = screenTheme ?? dataset.theme;
      screenTheme = undefined;
    });
  }

  /** Make the download button save the page's source, whatever media type the server gives it. */
  function forceSourceDownload() {
    /** @type {HTMLAnchorElement} */
    const link = document.querySelector("a.btn-download-source-button");
    if (!link) return;
    link.setAttribute("download", "");
    link.removeAttribute("target");
    // Browsers ignore the download attribute of a file: URL, and would display raw JSON.
    if (location.protocol !== "file:") return;
    link.onclick = (event) => {
      event.preventDefault();
      const path = link.getAttribute("href").split("_sources/")[1];
      alert(
        `A book opened from disk cannot download files. Run "make serve", or open ${path} in the project.`,
      );
    };
  }

  /** After a search result is followed, unfold the first highlighted term and bring it into view. */
  function revealSearchTerm() {
    if (!new URLSearchParams(location.search).has("highlight")) return;
    // Sphinx's highlighter would otherwise insert elements into TeX, CSS, JSON and charts.
    addEventListener("DOMContentLoaded", () => {
      for (const element of document.querySelectorAll(".math, style, script, svg *")) {
        element.classList.add("nohighlight");
      }
    });
    const revealTerm = () => {
      const section = document.querySelector(location.hash ? ":target" : "article");
      const terms = [...(section?.querySelectorAll(".highlighted") ?? [])];
      const findFold = (term) => term.closest("details:not([open]), .toggle-hidden");
      const term = terms.find((candidate) => !findFold(candidate)) ?? terms[0];
      if (!term) return;
      term.closest("details")?.setAttribute("open", "");
      /** @type {HTMLElement} */
      const toggle = term.closest(".toggle-hidden")?.querySelector(".toggle-button");
      toggle?.click();
      section.scrollIntoView({ behavior: "instant" });
      if (term.getBoundingClientRect().bottom > innerHeight)
        term.scrollIntoView({ behavior: "instant", block: "center" });
    };
    // Sphinx highlights 10 ms after DOMContentLoaded, and typesetting moves the section.
    addEventListener("load", async () => {
      await window.MathJax?.startup?.promise;
      setTimeout(revealTerm, 20);
    });
  }

  // An icon is a private-use character, which would become part of its button's accessible name.
  for (const icon of document.querySelectorAll("i.fa-solid, i.fas")) icon.ariaHidden = "true";
  forwardTitleClicks();
  closeDialogOnNavigation();
  markScrollableTables();
  printInLightTheme();
  forceSourceDownload();
  revealSearchTerm();
})();
