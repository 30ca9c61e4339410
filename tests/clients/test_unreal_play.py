"""The Unreal plugin against real servers, in a game made of stand-ins."""

import math
from functools import partial
from statistics import median

import pytest

from sparring.local import local_server
from tests.clients.conftest import built_once
from tests.clients.processes import same_port
from tests.clients.unreal import build_unreal, playing
from tests.support.bundles import with_buttons
from tests.support.walking import room_at, write_map

pytestmark = pytest.mark.timeout(600)  # the first test builds the game

UP_AND_RIGHT = "1200 900 600"
START = "300 -300 388"
TUNNEL = {"Start": (0, 0, 6, 6), "crouch": (6, 0, 10, 6), "Ledge": (10, 0, 16, 6), "Far": (17, 0, 24, 6)}


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    return partial(playing, built_once(tmp_path_factory, build_unreal) / "game")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    maps = "--map", write_map(folder, "unreal"), "--map", write_map(folder, "unreal", TUNNEL, "tunnel")
    with local_server(*maps) as (url, _):
        yield url


@pytest.fixture
def game(start, server):
    with start(server) as game:
        yield game


def usual_error_deg(game, name="bot", other="enemy"):
    errors = []
    for _ in range(20):
        game.play(0.1)
        errors.append(game.degrees_off(name, other))
    return median(errors)


def floor_point(player):
    """In the map's metres, east and north."""
    return player.x / 100, -player.y / 100


@pytest.mark.parametrize(("fps", "ticks_a_second"), [(30, 30), (60, 60), (144, 60)])
def test_a_bot_turns_to_an_enemy_that_it_sees_and_fires_and_moves(game, fps, ticks_a_second):
    game.fps = fps
    game.do(f"pawn enemy {UP_AND_RIGHT}")
    bot = game.add_bot()
    game.until(lambda: "+fire" in game.events["bot"])
    ticks = game.world.ticks
    game.play(1)
    assert game.world.ticks - ticks == pytest.approx(ticks_a_second, abs=1)
    assert usual_error_deg(game) < 6
    assert (bot.target, bot.brain_paused, bot.following_path) == ("enemy", True, False)
    assert math.hypot(bot.x, bot.y) > 50
    assert game.log == []


def test_the_controllers_own_rotation_reaches_neither_the_pawn_nor_its_movement(game):
    game.do(f"pawn enemy {UP_AND_RIGHT}")
    bot = game.add_bot("bot", "0 0 88", "move_pawn bot 0")
    game.until(lambda: bot.served)
    game.do("focus bot")
    game.play(2)
    for _ in range(4):
        game.play(0)
        assert bot.pitch == bot.movement_pitch > 5
        assert 20 < bot.body_yaw < 55
    assert (bot.x, bot.y, bot.following_path) == (0, 0, True)


def test_a_kick_of_the_view_stays_until_the_bot_has_pulled_it_back(game):
    game.fps = 240
    game.do("pawn enemy 1500 0 152")
    bot = game.add_bot("bot", "0 0 88", "move_pawn bot 0")
    game.play(2)
    ticks = game.world.ticks
    game.until(lambda: game.world.ticks > ticks)
    before = bot.pitch
    game.do("kick bot 15", f"run 2 {1 / game.fps}")
    assert bot.pitch == pytest.approx(before + 15, abs=2)
    assert usual_error_deg(game) < 4


def test_one_tick_serves_all_bots_and_they_fight_only_other_teams(game):
    bots = {f"bot{n}": game.add_bot(f"bot{n}", f"{-400 * n} {150 * n} 88", f"move_pawn bot{n} 0") for n in range(3)}
    game.do("team bot0 4", "generic_team bot1 4", "set_team bot2 4")
    game.play(2)
    assert [(bot.served, bot.target) for bot in bots.values()] == [(True, "none")] * 3
    assert 110 < game.world.ticks <= 120
    game.do("set_team bot2 5")
    game.until(lambda: bots["bot2"].target in ("bot0", "bot1"))


@pytest.mark.parametrize("hidden", ["wall 600 0 88", "ignore enemy", "invulnerable enemy", "choose_targets bot 0"])
def test_a_bot_does_not_notice_an_enemy_that_is_hidden_from_it(game, hidden):
    game.do("pawn enemy 1200 0 88")
    bot = game.add_bot("bot", "0 0 88", "move_pawn bot 0", hidden)
    game.play(1.5)
    assert (bot.served, bot.target, game.events["bot"]) == (True, "none", ["+served"])


@pytest.mark.parametrize("sign", ["damage bot enemy", "noise enemy 1500"])
def test_a_hit_or_a_noise_turns_a_bot_to_an_enemy_behind_it(game, sign):
    game.do("pawn enemy -1200 0 88")
    bot = game.add_bot("bot", "0 0 88", "move_pawn bot 0")
    game.play(0.3)
    game.do("noise enemy 1000", "damage bot bot")
    game.play(0.3)
    assert bot.target == "none"
    game.do(sign)
    game.until(lambda: bot.target == "enemy", within_s=0.3)
    game.until(lambda: "+fire" in game.events["bot"])
    assert usual_error_deg(game) < 6
    assert game.log == []


def test_a_given_target_comes_first_and_is_fired_at_only_in_sight(game):
    game.do("pawn near 500 300 88", "pawn enemy 1500 -900 88", "wall 750 -450 120")
    bot = game.add_bot("bot", "0 0 88", "move_pawn bot 0", "target bot enemy")
    game.play(1.5)
    assert usual_error_deg(game) < 10
    assert "+fire" not in game.events["bot"]
    game.do("remove_wall")
    game.until(lambda: "+fire" in game.events["bot"])
    game.do("kill enemy", "damage bot near")
    game.until(lambda: bot.target == "near")


def test_changed_controls_reach_the_server(game):
    game.do("pawn enemy 1500 0 88")
    bot = game.add_bot("bot", "0 0 88", "move_pawn bot 0", "hold_fire bot 1", "skill bot 7", "stance bot 2")
    game.play(2)
    assert "+fire" not in game.events["bot"]
    game.do("hold_fire bot 0", "weapon bot 1 0.5 0 0 0 0 1000")
    game.play(2)
    assert "+fire" not in game.events["bot"], "the enemy is out of range"
    game.do("weapon bot 1 0.5 0 1500 980 100 0")
    game.play(4)
    assert 2 <= game.events["bot"].count("+fire") <= 8
    assert bot.pitch > 8, "it lobs a slow shot"
    assert game.log == []


def test_a_misspelt_identity_is_reported_once_and_can_be_corrected(game):
    bot = game.add_bot("bot", "0 0 88", "identity bot hihg")
    game.play(1)
    assert game.events["bot"] == ["unknown_identity", "unknown_bot"]
    assert game.log[0].startswith("LogSparring: Warning: bot: unknown_identity: ")
    assert (bot.served, bot.brain_paused) == (False, False)
    game.do("identity bot low")
    game.until(lambda: bot.served, within_s=1)


def test_a_bot_walks_to_a_region_and_then_to_a_point(game):
    bot = game.add_bot("bot", START, "urgency bot 1", "go_to_region bot Site")
    for _ in range(80):
        game.play(0.25)
        assert room_at(floor_point(bot), slack_m=0.3)
    assert room_at(floor_point(bot)) == "Site"
    assert game.events["bot"].count("arrived") == 1
    game.do("go_to bot 300 -300 300")
    game.until(lambda: game.events["bot"].count("arrived") == 2, within_s=30)
    assert math.dist(floor_point(bot), (3, 3)) < 3
    assert game.log == []


def test_a_bot_roams_towards_an_item_until_it_is_stopped(game):
    bot = game.add_bot("bot", START, "urgency bot 1", "stance bot 2", "bonus 2000 -1700 300", "roam bot")
    game.until(lambda: floor_point(bot)[0] > 9, within_s=30)
    game.do("stop bot")
    game.play(5)
    assert floor_point(bot)[0] < 15
    assert game.log == []


def test_the_clients_own_calls_reach_the_match_and_a_bot_is_told_of_its_faults(game):
    game.add_bot("bot", START, "block Bend", "go_to_region bot Site")
    game.until(lambda: "unreachable" in game.events["bot"])
    assert "bot: unreachable: " in game.log[0]


@pytest.mark.parametrize("end", ["stop bot", f"pawn bot {START}"])
def test_an_order_ends_when_it_is_stopped_or_the_pawn_changes(game, end):
    bot = game.add_bot("bot", START, "urgency bot 1", "stance bot 2", "go_to_region bot Site")
    game.play(0.5)
    game.do(end)
    game.play(8)
    assert bot.served
    assert floor_point(bot)[0] < 12


def test_a_character_crouches_and_jumps_as_the_events_say(game):
    game.do("link_jump 1500 -300 300 1800 -300 300")
    bot = game.add_bot("bot", START, "map bot tunnel", "urgency bot 1", "go_to_region bot Far")
    game.until(lambda: bot.crouching)
    assert "+crouch" in game.events["bot"]
    game.until(lambda: not bot.crouching)
    game.events["bot"].clear()
    game.until(lambda: bot.jumping and bot.x > 1300)
    assert "+jump" in game.events["bot"]
    game.until(lambda: not bot.jumping)


@pytest.mark.parametrize("loss", ["kill bot", "leave bot", "active bot 0", "end_play"])
def test_a_firing_bot_lets_go_when_it_stops_playing(game, loss):
    game.do("pawn enemy 1200 0 88")
    bot = game.add_bot("bot", "0 0 88", "move_pawn bot 0")
    game.until(lambda: game.events["bot"][-1:] == ["+fire"])
    game.do(loss)
    game.play(0.5)
    assert game.events["bot"][-2:] == ["-fire", "-served"]
    assert (bot.served, bot.brain_paused, game.log) == (False, False, [])


def test_a_bot_plays_on_with_its_next_pawn(game):
    game.do(f"pawn enemy {UP_AND_RIGHT}")
    game.add_bot()
    game.play(1)
    game.do("kill bot", "run 30 0.016", "pawn bot 0 1500 88")
    game.events["bot"].clear()
    game.until(lambda: "+fire" in game.events["bot"])
    assert usual_error_deg(game) < 6
    assert game.log == []


@pytest.mark.parametrize("victim", ["bot", "other"])
def test_an_event_may_destroy_a_bot_in_the_middle_of_a_tick(game, victim):
    game.add_bot("bot", "0 0 88")
    game.add_bot("other", "1200 0 88", f"on_fire_destroy bot {victim}")
    game.until(lambda: "-served" in game.events[victim])
    game.play(0.5)
    assert game.events[victim][-1] == "-served"
    assert [name for name, player in game.players.items() if not player.served] == [victim]
    assert game.log == []


def test_a_bot_may_outlive_its_worlds_subsystem(game):
    bot = game.add_bot()
    game.until(lambda: bot.served)
    game.do("deinitialize", "leave bot", "run 1 0.016")
    assert (game.world.connected, bot.served) == (False, False)


def test_the_games_own_ai_has_the_bot_while_the_server_is_gone(start):
    with local_server("--token", "secret") as (url, process), start(url, SPARRING_TOKEN="secret") as game:
        game.do(f"pawn enemy {UP_AND_RIGHT}")
        bot = game.add_bot()
        game.until(lambda: "+fire" in game.events["bot"])
        game.do("focus bot")
        process.kill()
        process.wait()
        game.until(lambda: not bot.served, within_s=0.4)
        game.play(0)
        place = bot.x, bot.y
        game.play(2)
        assert (bot.x, bot.y, bot.yaw, bot.pitch, bot.brain_paused) == (*place, 180, 0, False)
        assert game.events["bot"].count("+fire") == game.events["bot"].count("-fire")
        [warning] = game.log
        assert warning.startswith(f"LogSparring: Warning: disconnected: {url}")

        game.events["bot"].clear()
        with local_server("--token", "secret", *same_port(url)):
            game.eventually(lambda: bot.served)
            game.do("damage bot enemy")
            game.until(lambda: "+fire" in game.events["bot"])
            assert (game.events["bot"][0], bot.brain_paused) == ("+served", True)
            game.do("deinitialize")  # or the server would drain for this match


def test_a_refusal_is_logged_and_the_environment_overrides_the_address(start, server):
    with start(server + "/nowhere", SPARRING_URL=server) as game:
        game.do("model missing")
        bot = game.add_bot()
        game.play(0.5)
        [warning] = game.log
        assert "unknown_model" in warning
        assert (game.world.connected, bot.served, bot.brain_paused) == (False, False, False)


def test_without_the_plugins_config_it_warns_and_still_plays(start, server):
    with start(server, plugin_config=False) as game:
        [warning] = game.log
        assert "only 30 messages a second" in warning
        game.do(f"pawn enemy {UP_AND_RIGHT}")
        bot = game.add_bot()
        game.play(5)
        assert bot.served
        assert usual_error_deg(game) < 10


@pytest.mark.parametrize(("world", "setup"), [("pie", ["network_client"]), ("editor", [])])
def test_nothing_connects_from_a_network_client_or_the_editors_world(start, server, world, setup):
    with start(server, world) as game:
        game.do(*setup)
        bot = game.add_bot()
        game.play(0.5)
        assert (game.world.connected, bot.served, game.log) == (False, False, [])


@pytest.mark.parametrize(("mistake", "error"), [("bot_on_pawn bot", "not a controller"), ("bot bot", "has two")])
def test_a_misplaced_component_says_so_and_does_no_harm(game, mistake, error):
    game.add_bot("bot", "0 0 88", mistake)
    game.play(0.5)
    [line] = game.log
    assert error in line
    assert game.events["bot"][0] == "+served"


def test_the_games_own_buttons_are_pressed_in_turn_and_released_with_the_pawn(start, tmp_path):
    with local_server("--model", str(with_buttons(tmp_path))) as (url, _), start(url) as game:
        game.do(f"pawn enemy {UP_AND_RIGHT}")
        bot, events = game.add_bot(), game.events["bot"]

        def changes(button):
            return "".join(event[0] for event in events if event[1:] == button)

        def both_tapped():
            assert (bot.holds_fire, bot.holds_reload) == tuple(changes(each)[-1:] == "+" for each in ("fire", "reload"))
            return "-dash" in events and "-reload" in events and bot.holds_reload

        game.until(both_tapped, within_s=60)
        game.do("active bot 0")
        game.until(lambda: not bot.served)
        assert not bot.holds_reload

        game.do("on_own_button_unpossess bot", "active bot 1")
        game.until(lambda: events.count("-served") > 1, within_s=60)
        for button in "reload", "dash":
            assert changes(button) == "+-" * changes(button).count("+")
