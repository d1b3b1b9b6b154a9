"""Ways to sit at Werewolf's board, and to use it."""

from playwright.sync_api import expect

DOPPELGANGER, WOLF, MINION, SEER, ROBBER, TROUBLEMAKER = 0, 1, 3, 6, 7, 8
DRUNK, TANNER, HUNTER, WITCH = 9, 14, 15, 16
SLEEPERS = [11, 12, 13, TANNER, HUNTER]
LONG = 600


def deal(server, deck, dealt=(), **options):
    """Clients by seat, at a table that is dealt again until players hold these roles."""
    while True:
        clients = server.table("werewolf", len(deck) - 3, deck=deck, **options)
        holders = {client.update["view"]["dealt"]: client for client in clients}
        if holders.keys() >= set(dealt):
            return clients, *(holders[role] for role in dealt)
        for client in clients:
            client.close()


def take_seat(visitors, client, **settings):
    page = visitors.open(f"/r/{client.code}#seat={client.token}", **settings)
    expect(page.locator(".ww-hold")).to_be_visible()
    return page


def seat_of(client):
    return client.update["seat"]


def place(page, position):
    return page.locator(f"[data-key=place-{position}]")


def choose(page, *positions):
    for position in positions:
        place(page, position).click()
    page.locator(".ww-confirm").click()


def hold(page):
    page.locator(".ww-hold").hover()
    page.mouse.down()
    return page.locator(".ww-secret")


def own_role(page):
    role = hold(page).locator(".ww-dealt strong").inner_text()
    page.mouse.up()
    expect(page.locator(".ww-secret")).to_be_empty()
    return role


def closing_dialog(page, role):
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(f"{role}: the action is over")
    return dialog.get_by_role("button", name="Continue")
