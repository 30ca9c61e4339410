# Team deathmatch between Sparring's bots, in Godot 4. Press Enter to take a red bot's place.
# Usage: godot --path clients/godot res://arena/arena.tscn [-- --url=URL]
extends Node3D

const Client := preload("res://addons/sparring/client.gd")
const Fighter := preload("fighter.gd")
const Person := preload("person.gd")
const FIGHTER_SCENE := preload("fighter.tscn")
const TEAMS: Array[String] = ["Red", "Blue"]
const COLOURS: Array[Color] = [Color.INDIAN_RED, Color.DODGER_BLUE]
const TEAM_SIZE := 3
const DAMAGE := 0.25
const RIFLE := {"trigger": "hold", "range": Fighter.RANGE_M}

var _client := Client.new()
var _fighters: Array[Fighter] = []
var _bots: Array[Fighter] = []
var _person: Person  # once there is one, they play the first fighter
var _kills: Array[int] = [0, 0]
var _tick := 0


func _ready() -> void:
	var url := "ws://127.0.0.1:8765/v1/play"
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--url="):
			url = argument.trim_prefix("--url=")
	add_child(_client)
	_client.faulted.connect(func(code, message, _id): print("%s: %s" % [code, message]))
	_client.open(url, {"tick_rate": Engine.physics_ticks_per_second, "token": OS.get_environment("SPARRING_TOKEN")})
	for number in 2 * TEAM_SIZE:
		_add_bot(number % 2, number / 2 + 1)


func _physics_process(delta: float) -> void:
	var actors := _fighters.map(func(fighter): return fighter.actor())
	var states := _bots.map(func(bot): return bot.state(_fighters.filter(func(other): return other != bot)))
	var actions: Array = _client.step(_tick, states, null, actors)
	_tick += 1
	for fighter in _fighters:
		fighter.hurt_by = -1
	# A bot that is not served stands still here. A game would run its own behaviour tree.
	for row in _bots.size():
		_act(_bots[row], actions[row], delta)
	if _person:
		_act(_fighters[0], _person.action(_fighters[0].rotation.y, _fighters[0].head.rotation.x), delta)
	for fighter in _fighters:
		if fighter.health <= 0:
			_respawn(fighter)
	_show_score()


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_text_newline") and not _person:
		_join()


func _add_bot(team: int, number: int) -> void:
	var bot: Fighter = FIGHTER_SCENE.instantiate()
	bot.name = "%s %d" % [TEAMS[team], number]
	bot.id = _fighters.size()
	bot.team = team
	bot.paint(COLOURS[team])
	add_child(bot)
	_fighters.append(bot)
	_bots.append(bot)
	_respawn(bot)


func _join() -> void:
	var fighter: Fighter = _bots.pop_front()
	_client.despawn(fighter.id)
	fighter.name = "You"
	fighter.get_node("Head/Camera").make_current()
	_person = Person.new()
	add_child(_person)
	$Crosshair.show()


func _respawn(fighter: Fighter) -> void:
	var side := 1 if fighter.team == 0 else -1
	fighter.position = Vector3(13 * side, 0, 2.5 * (_fighters.find(fighter) - TEAM_SIZE))
	fighter.rotation.y = side * PI / 2
	fighter.head.rotation.x = 0
	fighter.velocity = Vector3.ZERO
	fighter.health = 1
	fighter.hurt_by = -1
	if fighter in _bots:
		_client.spawn(fighter.id, {"identity": "random", "team": fighter.team, "weapon": RIFLE, "stance": "push"})


func _act(fighter: Fighter, action: Dictionary, delta: float) -> void:
	fighter.move(action, delta)
	var victim := fighter.work_trigger(action.fire, delta) as Fighter
	if victim == null or victim.team == fighter.team or victim.health <= 0:
		return
	victim.health -= DAMAGE
	victim.hurt_by = fighter.id
	if victim.health <= 0:
		_kills[fighter.team] += 1
		var stray: bool = action.get("target_id", victim.id) != victim.id
		print("%s killed %s%s" % [fighter.name, victim.name, " with a stray shot" if stray else ""])


func _show_score() -> void:
	var note := "Health %d" % (100 * _fighters[0].health) if _person else "Press Enter to join"
	if _client.get_status() != "ready":
		note = "Server: %s" % _client.get_status()
	$Score.text = "Red %d : %d Blue\n%s" % [_kills[0], _kills[1], note]
