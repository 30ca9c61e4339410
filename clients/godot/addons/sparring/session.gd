# A match across connections, with no I/O and no clock: what to send, and which action each bot takes.

const Columns = preload("columns.gd")
const FINAL_CODES = ["unauthorized", "unsupported_protocol", "unknown_model", "bad_message"]

var status = "connecting"
var refusal = null
var outbox = []  # messages, for the owner to send
var faults = []  # {code, message, id}, for the owner to report

var _hello = {"type": "hello", "protocol": 1, "engine": "godot", "plan_ticks": 8}
var _max_unanswered = 256
var _bots = {}
var _sent_tick = -1
var _answered_tick = -1
var _applied_tick = -1
var _unanswered = 0


class Bot:
	var spawn = {}
	var changes = {}  # apart from the spawn, so that one which the server refuses cannot keep the bot away
	var born_after = -1  # replies up to this tick were for its last life
	var reply = null
	var row = 0


func set_options(options):
	_merge(_hello, options)
	_max_unanswered = options.get("max_unanswered_ticks", _max_unanswered)
	_hello.erase("max_unanswered_ticks")


func awaits_server():
	return status == "connecting" or _unanswered > 0


func opened():
	outbox.append(_hello)


func closed():
	if status == "ready":
		status = "connecting"


func receive(message):
	var type = message.get("type", "")
	if type == "welcome":
		_start()
	elif type == "error":
		_take_error(message)
	elif type == "actions":
		_take_actions(message)
	elif type == "spawned":
		_take_seeds(message)
	if type in ["actions", "spawned", "configured", "despawned"]:
		for error in message.get("errors", []):
			report(error["code"], error["message"], int(error["id"]))


func report(code, message, id = null):
	faults.append({"code": code, "message": message, "id": id})


func spawn(id, settings):
	var bot = Bot.new()
	bot.spawn = settings.duplicate(true)
	bot.born_after = _sent_tick
	_bots[id] = bot
	_send_bot("spawn", id, settings)


func configure(id, controls):
	if _bots.has(id):
		_merge(_bots[id].changes, controls.duplicate(true))
	_send_bot("configure", id, controls)


func despawn(id):
	_bots.erase(id)
	if status == "ready":
		outbox.append({"type": "despawn", "ids": [id]})


func step(tick, states, time):
	if status == "ready" and _unanswered < _max_unanswered:
		_send_tick(tick, states, time)
	_applied_tick = _answered_tick
	var actions = []
	for state in states:
		actions.append(_action(tick, state))
	return actions


func _action(tick, state):
	var bot = _bots.get(int(state.get("id", -1)))
	if bot != null and bot.reply != null:
		var late = tick - int(bot.reply["tick"])
		if late >= 0 and late <= bot.reply["plan_yaw"][bot.row].size():
			return Columns.planned(bot.reply, bot.row, late)
	return Columns.released(state)


func _start():
	status = "ready"
	_sent_tick = -1
	_answered_tick = -1
	_applied_tick = -1
	_unanswered = 0
	var ids = _bots.keys()
	ids.sort()
	for id in ids:
		var bot = _bots[id]
		bot.born_after = -1
		bot.reply = null
		_send_bot("spawn", id, bot.spawn)
		if bot.changes.size() > 0:
			_send_bot("configure", id, bot.changes)


func _send_bot(type, id, settings):
	if status == "ready":
		var fields = settings.duplicate(true)
		fields["id"] = id
		outbox.append({"type": type, "bots": [fields]})


func _send_tick(tick, states, time):
	var message = {"type": "tick", "tick": tick, "applied_tick": _applied_tick if _applied_tick < tick else tick - 1}
	if time != null:
		message["time"] = time
	var lacking = Columns.write(states, message)
	if lacking != "":
		report("invalid_state", "%s is missing for some of the bots" % lacking)
		return
	if tick > _sent_tick:
		_sent_tick = tick
	_unanswered += 1
	outbox.append(message)


# Godot reads every JSON number as a float, and 7.0 is another dictionary key than 7.
func _take_actions(reply):
	_answered_tick = int(reply["tick"])
	_unanswered = max(_unanswered - 1 - reply["skipped"], 0)
	for row in range(reply["id"].size()):
		var bot = _bots.get(int(reply["id"][row]))
		if bot != null and _answered_tick > bot.born_after:
			bot.reply = reply
			bot.row = row


func _take_seeds(reply):
	for row in range(reply["ids"].size()):
		var bot = _bots.get(int(reply["ids"][row]))
		if bot != null:
			bot.spawn["seed"] = int(reply["seeds"][row])


func _take_error(error):
	report(error["code"], error["message"])
	if status == "connecting" and error["code"] in FINAL_CODES:
		status = "refused"
		refusal = faults.back()
	_unanswered = max(_unanswered - 1, 0)


func _merge(into, newer):
	for key in newer:
		if newer[key] is Dictionary and into.get(key) is Dictionary:
			_merge(into[key], newer[key])
		else:
			into[key] = newer[key]
