from turnhall.runner.output import harmless


def test_what_a_bot_prints_can_neither_steer_a_terminal_nor_reverse_its_text():
    assert harmless("a\x1b[2J\tb\r\nc\u202ed") == "a?[2J\tb\nc?d"
