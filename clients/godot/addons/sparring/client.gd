# One match on a Sparring server, kept connected. Written in the GDScript that Godot 3 and 4 have in common.
extends Node

# `id` is null unless the fault concerns one bot.
signal faulted(code, message, id)
# Follows the `faulted` for a block, link or item that the server refused, to say which.
signal change_refused(code, message, change_id)

const Buttons = preload("buttons.gd")
const Session = preload("session.gd")
const SILENCE_S = 10.0

var _session = Session.new()
var _random = RandomNumberGenerator.new()
var _socket_script = null
var _socket = null
var _url = ""
var _heard_at_s = 0.0
var _retry_at_s = 0.0


# Call it once. `options` holds tick_rate, and any of units_per_metre, model, token, plan_ticks, max_unanswered_ticks.
# Godot 3 looks up a host's name on the calling thread, so give it an IP address where that would be slow.
# For wss:// with a private authority, name its .crt file in the project setting
# network/tls/certificate_bundle_override (in Godot 3, network/ssl/certificates).
func open(url, options):
	_url = url
	_session.set_options(options)
	_random.randomize()
	var folder = get_script().resource_path.get_base_dir()
	_socket_script = load("%s/socket_%d.gd" % [folder, Engine.get_version_info()["major"]])


# "connecting", "ready" or "refused".
func get_status():
	return _session.status


# Why the status is "refused": {code, message}. Godot 4 may drop the server's explanation, but not its code.
func get_refusal():
	return _session.refusal


# The maps that bots can navigate, each {name, regions}. The first is the default.
func get_maps():
	return _session.maps


# The newest {points, watch, arrived, actions, stuck} for the bot's present order, or null until there is one.
func get_route(id):
	return _session.bots.route(int(id))


# How many of people's ticks the server is not known to have taken. Those that await a reply are left out.
func get_unrecorded_ticks():
	return _session.recording.unrecorded_ticks


# Whether a person's tick awaits a reply, so that `close` would wait.
func awaits_recording():
	return _session.awaits_recording()


# Add a bot, or start a live one afresh. `settings` holds its seed and controls, or a recorded person's `player`.
func spawn(id, settings = {}):
	_session.spawn(int(id), settings)
	_flush()


func configure(id, controls):
	_session.bots.configure(int(id), controls)
	_flush()


# Send a bot to a region or a Vector3. `options` may hold map, team, enemy_spawns and speed. A null goal stops it.
func navigate(id, goal, options = {}):
	_session.bots.navigate(int(id), goal, options)
	_flush()


# Let a bot choose its own goals: items, and enemies that it has lost. `options` are those of `navigate`.
func roam(id, options = {}):
	_session.bots.roam(int(id), options)
	_flush()


# Close a region, or a box given as an array of two opposite corners. `options` may hold map.
# It replaces any block, link or item with its id.
func block(change_id, place, options = {}):
	_session.block(int(change_id), place, options)
	_flush()


# Add a ladder, jump, drop, jump_pad, teleporter or lift between two Vector3s. `options` may hold both_ways and map.
# It replaces any block, link or item with its id.
func link(change_id, kind, start, end, options = {}):
	_session.link(int(change_id), kind, start, end, options)
	_flush()


# Say that a weapon, ammo, health or a bonus lies at a Vector3. It replaces any block, link or item with its id.
# `options` may hold worth, map and weapon, the id of the one that it is or is ammunition for.
func place_item(change_id, kind, position, options = {}):
	_session.place_item(int(change_id), kind, position, options)
	_flush()


# Remove a block, a link or an item. It is not named `free`, which deletes a node.
func free_change(change_id):
	_session.free_change(int(change_id))
	_flush()


func despawn(id):
	_session.bots.despawn(int(id))
	_flush()


# Send this tick, and return the best action so far for each state's next one, in the same order.
# With `actors`, even none, a bot that names no target chooses one. Each is {id, position, team, velocity, height}.
# A state's keys are the columns of a tick: id, yaw, pitch, eye and so on. Lists are arrays or packed arrays. A recorded
# person's `buttons` lists the names of the game's own buttons that they held since the last tick.
# An action has served, yaw, pitch, move_forward, move_right, late_ticks, target_id, skill, weapon, a boolean for each
# built-in button, and `buttons`, the names of the game's own that it holds. `time` is for a game with no fixed tick.
func step(tick, states, time = null, actors = null):
	_update()
	var actions = _session.step(int(tick), states, time, actors)
	_flush()
	_report()
	return actions


# Whether an action holds a button, built in or the game's own.
static func holds(action, button):
	return action[str(button)] if str(button) in Buttons.BUILT_IN else str(button) in action["buttons"]


# Wait up to `wait_s` for the server to answer people's ticks, count the rest as unrecorded, and hang up for good.
func close(wait_s = SILENCE_S):
	_hang_up(wait_s)
	_socket_script = null
	_report()


func _process(_delta):
	_update()
	_report()


func _exit_tree():
	_hang_up(1.0)
	_report()


func _hang_up(wait_s):
	if _socket != null:
		var give_up_s = _socket_script.now_s() + wait_s
		while awaits_recording():
			_take_events(_socket_script.now_s())
			if _socket_script.now_s() >= give_up_s:
				break
			OS.delay_msec(1)
	if _socket != null:
		_drop()
	_session.recording.finish()


func _update():
	if _socket_script == null:
		return
	var now_s = _socket_script.now_s()
	if _socket == null:
		if _session.status == "refused" or now_s < _retry_at_s:
			return
		_heard_at_s = now_s
		_socket = _socket_script.new()
		_socket.open(_url)
	# After a long frame the server has tired of waiting for the hello, and saying so would read as a refusal.
	var stale = _session.status == "connecting" and now_s - _heard_at_s > SILENCE_S
	if not stale:
		_take_events(now_s)
	if not _session.awaits_server():
		_heard_at_s = now_s
	if _socket != null and now_s - _heard_at_s > SILENCE_S:
		_lose("the server was silent for %d s" % SILENCE_S)


func _take_events(now_s):
	for event in _socket.poll():
		if event[0] == "opened":
			_session.opened()
		elif event[0] == "message" and event[1] is Dictionary:
			var was_ready = _session.status == "ready"
			_session.receive(event[1])
			_heard_at_s = now_s
			if was_ready and _session.moving():
				_lose("the server is draining")
				return
		else:
			_lose(event[1] if event[0] == "closed" else "the server sent something that is not a Sparring message")
			return
	_flush()


# What the socket has no room for stays in the outbox, since the engine would drop it.
func _flush():
	while _session.outbox.size() > 0 and _socket.has_room():
		_socket.send(_session.outbox.pop_front())


func _report():
	while _session.faults.size() > 0:
		var fault = _session.faults.pop_front()
		emit_signal("faulted", fault["code"], fault["message"], fault["id"])
		if fault.has("change_id"):
			emit_signal("change_refused", fault["code"], fault["message"], fault["change_id"])


func _lose(reason):
	_drop()
	if _session.status != "refused" and not _session.moving():
		_session.bots.report("disconnected", "%s: %s" % [_url, reason])


func _drop():
	_socket.close()
	_socket = null
	_session.outbox.clear()
	_retry_at_s = _socket_script.now_s() + _session.closed() * _random.randf_range(0.5, 1.0)
