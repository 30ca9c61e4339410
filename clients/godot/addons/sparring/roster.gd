# A match's bots: enough to bring each back, and the newest word on it from the server.

const Columns = preload("columns.gd")

var outbox = []
var faults = []
var ready = false  # whether there is a server to tell
var crowded = false  # this server has turned away something that it may take later
var sent_tick = -1
var tick_rate = INF  # until the game gives one, as the server will insist

var _bots = {}


class Bot:
	var spawn = {}
	var changes = {}  # apart from the spawn, so that one which the server refuses cannot keep the bot away
	var order = {}
	var first_serial = 0  # earlier frames of the history are of its last life
	var born_after = -1  # replies up to this tick were for its last life
	var ordered_after = -1  # routes up to this tick were for its last order
	var reply = null
	var row = 0
	var own_buttons = null  # of the model that made the reply
	var route = null
	var skill = null  # where the server has steered it to, or what the game has set since
	var skill_after = -1  # replies up to this tick were made before the game set its skill

	func steered():
		return changes.get("kill_share", spawn.get("kill_share")) != null


func report(code, message, id = null):
	faults.append({"code": code, "message": message, "id": id})


func spawn(id, settings, first_serial):
	var bot = Bot.new()
	bot.spawn = settings.duplicate(true)
	bot.first_serial = first_serial
	var last_life = _bots.get(id)
	_bots[id] = bot
	_bring_back(id)
	if last_life != null and last_life.steered() and bot.steered():
		bot.skill = last_life.skill  # not sent now, since this server keeps it too


func configure(id, controls):
	if _bots.has(id):
		_bots[id].changes = Columns.merged(_bots[id].changes, controls.duplicate(true))
		if controls.has("skill"):
			_bots[id].skill = controls["skill"]
			_bots[id].skill_after = sent_tick
	_send_bot("configure", id, controls)


func navigate(id, goal, options):
	_give_order(id, "goal", Columns.plain(goal), options)


func roam(id, options):
	_give_order(id, "roam", true, options)


func _give_order(id, purpose, value, options):
	var order = Columns.merged(options.duplicate(true), {purpose: value})
	if _bots.has(id):
		_bots[id].order = {} if typeof(value) == TYPE_NIL else order
		_bots[id].ordered_after = sent_tick
		_bots[id].route = null
	_send_bot("navigate", id, order)


func route(id):
	return _bots[id].route if _bots.has(id) else null


func despawn(id):
	_bots.erase(id)
	if ready:
		outbox.append({"type": "despawn", "ids": [id]})


# The frame of the history that each bot's life began with. People are not replayed.
func first_serials():
	var serials = {}
	for id in _bots:
		if not _bots[id].spawn.has("player"):
			serials[id] = _bots[id].first_serial
	return serials


func people(states):
	var ids = []
	for state in states:
		var id = int(state.get("id", -1))
		if _bots.has(id) and _bots[id].spawn.has("player"):
			ids.append(id)
	return ids


func action(tick, state):
	var bot = _bots.get(int(state.get("id", -1)))
	if bot != null and bot.reply != null:
		var late = tick - int(bot.reply["tick"])
		if late >= 0 and late <= bot.reply["plan_yaw"][bot.row].size():
			return Columns.planned(bot.reply, bot.row, bot.own_buttons, late)
	return Columns.released(state)


func move_to_new_connection():
	sent_tick = -1
	crowded = false
	var ids = _bots.keys()
	ids.sort()
	for id in ids:
		_bring_back(id)


# Godot reads every JSON number as a float, and 7.0 is another dictionary key than 7.
func take_actions(tick, reply, own_buttons):
	for row in range(reply["id"].size()):
		var bot = _bots.get(int(reply["id"][row]))
		if bot != null and tick > bot.born_after:
			bot.reply = reply
			bot.row = row
			bot.own_buttons = own_buttons
			if reply.has("skill") and bot.steered() and tick > bot.skill_after:
				bot.skill = reply["skill"][row]
	for error in reply.get("errors", []):
		_take_tick_error(tick, int(error["id"]), error)
	for entry in reply.get("routes", []):
		_take_route(tick, int(entry["id"]), entry)


func _take_tick_error(tick, id, error):
	var due = _bots.has(id) and tick - _bots[id].born_after >= (tick_rate if crowded else 1)
	if error["code"] == "expired" and not due:
		return
	if due and (error["code"] == "expired" or (error["code"] == "unknown_bot" and crowded)):
		_bring_back(id)
	report(error["code"], error["message"], id)


func _take_route(tick, id, entry):
	if not _bots.has(id) or tick <= _bots[id].ordered_after:
		return
	var bot = _bots[id]
	var was_stuck = bot.route != null and bot.route["stuck"]
	bot.route = Columns.route(entry)
	# Every route says `stuck` for as long as that lasts, and only the first is a fault.
	if not entry.has("error") or (was_stuck and bot.route["stuck"]):
		return
	if not bot.route["stuck"]:
		bot.route = null
	report(entry["error"]["code"], entry["error"]["message"], id)


func take_control_reply(reply):
	for row in range(reply.get("seeds", []).size()):
		var bot = _bots.get(int(reply["ids"][row]))
		if bot != null:
			bot.spawn["seed"] = int(reply["seeds"][row])
	for error in reply.get("errors", []):
		crowded = crowded or error["code"] == "capacity"
		# An expiry is left to the bot's next tick, whose number tells which life it is about.
		if error["code"] != "expired":
			report(error["code"], error["message"], int(error["id"]))


func _bring_back(id):
	var bot = _bots[id]
	bot.born_after = sent_tick
	bot.ordered_after = sent_tick
	bot.skill_after = sent_tick
	_send_bot("spawn", id, bot.spawn)
	var changes = Columns.merged(bot.changes, {"skill": bot.skill} if bot.steered() and bot.skill != null else {})
	if changes.size() > 0:
		_send_bot("configure", id, changes)
	if bot.order.size() > 0:
		_send_bot("navigate", id, bot.order)


func _send_bot(type, id, settings):
	if ready:
		var fields = settings.duplicate(true)
		fields["id"] = id
		outbox.append({"type": type, "bots": [fields]})
