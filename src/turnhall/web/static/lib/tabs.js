// The server gives a player one connection, so the tabs of one browser share it over a channel.
//
// The tab that connected last holds the socket. It passes on all that it hears, and sends the other tabs' requests.
// If it closes or falls asleep, their pings go unanswered, and one of them connects in its place. They wait
// for different times before they try, so that the first one's welcome stops the others.

/** @import { Options, Reply } from "../client/index.js" */

/**
 * `since` is when the holder's socket was welcomed. With neither of the others, that socket has gone.
 * @typedef {{since: number, message?: Reply, request?: string}} News
 */

/** A transport for the client. @type {(device: string) => Options["transport"]} */
export function sharedAmongTabs(device) {
  return (receiver, openSocket) => {
    const tabs = new BroadcastChannel(`turnhall:${device}`);
    /** @type {"idle" | "connecting" | "holding" | "following"} */
    let role = "idle";
    let since = 0;

    const socket = openSocket({
      ...receiver,
      received(message) {
        if (message.type === "welcome") [role, since] = ["holding", Math.max(Date.now(), since + 1)];
        if (role === "holding") tabs.postMessage({ since, message });
        receiver.received(message);
      },
    });

    tabs.onmessage = (/** @type {MessageEvent<News>} */ { data: news }) => {
      if (news.since < since || role === "connecting") return;
      if (news.request) {
        socket.send(news.request);
      } else if (news.message?.type === "welcome") {
        socket.close(true);
        [role, since] = ["following", news.since];
        receiver.received(news.message);
      } else if (news.message && news.since === since) {
        if (role === "following") receiver.received(news.message);
      } else if (news.since > since || role === "following") {
        receiver.lost(); // The holder has gone, or this tab has missed its welcome.
      }
    };

    return {
      open() {
        role = "connecting";
        socket.open();
      },
      send(request) {
        if (role !== "following") return socket.send(request);
        tabs.postMessage({ since, request });
        return true;
      },
      close(reopening) {
        if (role === "holding" && !reopening) tabs.postMessage({ since });
        role = "idle";
        socket.close(reopening);
      },
    };
  };
}
