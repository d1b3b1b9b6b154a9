// Being inside another site: in its frame, or signed in by its ticket.

export const framed = window !== window.top;

/** The ticket that the address brought as `#ticket=…`, which is gone from there before anything is shown. */
export const arrivingTicket = takeTicket();

function takeTicket() {
  const ticketIn = (/** @type {string} */ hash) => new URLSearchParams(hash.slice(1)).get("ticket");
  addEventListener("hashchange", () => ticketIn(location.hash) !== null && location.reload());
  const ticket = ticketIn(location.hash);
  if (ticket === null) return null;
  const rest = location.hash.slice(1).split("&");
  const fragment = rest.filter((part) => !/^ticket(=|$)/.test(part)).join("&");
  history.replaceState(null, "", location.pathname + location.search + (fragment && `#${fragment}`));
  return ticket;
}

/** A short hash of the ticket's user, by which their tabs find each other and not another user's. @param {string} ticket */
export function userOf(ticket) {
  try {
    const { sub } = JSON.parse(atob((ticket.split(".")[1] ?? "").replace(/-/g, "+").replace(/_/g, "/")));
    return [...sub]
      .reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 16777619), 1)
      .toString(36);
  } catch {
    return "unreadable"; // The server will say what is wrong with it.
  }
}

/** The server lets a site frame only rooms, replays and tournaments, so other links open in a tab of their own. */
export function fitIntoFrame() {
  document.documentElement.classList.add("framed");
  const root = document.baseURI;
  const leaveFrame = (/** @type {Event} */ { target }) => {
    const link = target instanceof Element && target.closest("a[href]:not([download])");
    if (
      link instanceof HTMLAnchorElement &&
      !["r/", "m/", "t/"].some((page) => link.href.startsWith(root + page))
    ) {
      link.target = "_blank";
    }
  };
  addEventListener("click", leaveFrame, true);
}
