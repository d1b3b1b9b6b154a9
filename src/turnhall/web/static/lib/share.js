// Links for other people and other phones.

import { api } from "./api.js";
import { button, h } from "./dom.js";
import { complain, notify } from "./notices.js";
import { t } from "./words.js";

/** A loopback address is no use to anyone else, so the server's address on the network stands in. */
const base = api("site").then(
  (site) => (site.lan_url ? `${site.lan_url}/` : document.baseURI),
  () => document.baseURI,
);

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
