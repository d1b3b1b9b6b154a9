// Links for other people and other phones.

import { api } from "./api.js";
import { button, h } from "./dom.js";
import { complain, notify } from "./notices.js";
import { t } from "./words.js";

export const site = api("site");

/** Unless the operator has named an address, the page's own is the surest. But a loopback one is no use to others. */
export const base = site.then(
  (told) =>
    told.public || (isLoopback(document.baseURI) && !isLoopback(told.url))
      ? `${told.url}/`
      : document.baseURI,
  () => document.baseURI,
);

/** @param {string} url */
function isLoopback(url) {
  return ["localhost", "127.0.0.1", "[::1]"].includes(new URL(url).hostname);
}

/** @type {(path: string) => HTMLElement} */
export function shareBox(path) {
  const image = h("img", { class: "qr", alt: t("share.qr"), hidden: true });
  const address = h("input", {
    readonly: true,
    "aria-label": t("share.link"),
    onfocus: () => address.select(),
  });
  const copy = () => {
    address.select();
    document.execCommand("copy"); // the clipboard API needs HTTPS, which a home network lacks
    notify(t("share.copied"));
  };
  base
    .then(async (root) => {
      address.value = new URL(path, root).href;
      image.src = (await api("qr", { body: { text: address.value } })).image;
      image.hidden = false;
    })
    .catch(complain);
  return h(
    "div",
    { class: "share" },
    image,
    h("div", { class: "row tight" }, address, button(t("share.copy"), copy)),
  );
}
