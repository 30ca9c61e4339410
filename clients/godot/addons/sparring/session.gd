# A match across connections, with no I/O and no clock: what to send, and which action each bot takes.

const Backoff = preload("backoff.gd")
const Bot = preload("bot.gd")
const Columns = preload("columns.gd")
const History = preload("history.gd")
const FINAL_CODES = ["unauthorized", "unsupported_protocol", "unknown_model", "bad_message"]

var status = "connecting"
var refusal = null
var maps = []
var outbox = []  # messages, for the owner to send
var faults = []  # {code, message, id}, for the owner to report

var _hello = {"type": "hello", "protocol": 1, "engine": "godot", "plan_ticks": 8}
var _max_unanswered = 256
var _tick_rate = INF  # until there is one, which the server will insist on
var _bots = {}
var _sent_tick = -1
var _answered_tick = -1
var _applied_tick = -1
var _unanswered = 0
var _backoff = Backoff.new()
var _history = History.new()
var _replay_due = false
var _crowded = false  # this server has turned away something that it may take later


func set_options(options):
	_hello = Columns.merged(_hello, options)
	_max_unanswered = options.get("max_unanswered_ticks", _max_unanswered)
	_tick_rate = options.get("tick_rate", _tick_rate)
	_hello.erase("max_unanswered_ticks")


func awaits_server():
	return status == "connecting" or _unanswered > 0


# Between a drain and the next welcome, for as long as a failed attempt is no fault.
func moving():
	return status == "connecting" and _backoff.planned


func opened():
	outbox.append(_hello)


# Returns the longest wait before the next attempt, in seconds.
func closed():
	if status == "ready":
		status = "connecting"
	return _backoff.next_wait_s()


func receive(message):
	var type = message.get("type", "")
	if type == "welcome":
		_start(message)
	elif type == "draining" and status == "ready":
		status = "connecting"
		_backoff.restart(Backoff.AFTER_DRAIN)
	elif type == "error":
		_take_error(message)
	elif type == "actions":
		_take_actions(message)
	elif type in ["spawned", "configured", "despawned", "navigating"]:
		_take_control_reply(message)


func report(code, message, id = null):
	faults.append({"code": code, "message": message, "id": id})


func spawn(id, settings):
	var bot = Bot.new()
	bot.spawn = settings.duplicate(true)
	bot.first_serial = _history.next_serial
	_bots[id] = bot
	_bring_back(id)


func configure(id, controls):
	if _bots.has(id):
		_bots[id].change(controls)
	_send_bot("configure", id, controls)


func navigate(id, goal, options):
	var order = Columns.merged(options.duplicate(true), {"goal": Columns.plain(goal)})
	if _bots.has(id):
		_bots[id].order = {} if typeof(goal) == TYPE_NIL else order
		_bots[id].ordered_after = _sent_tick
		_bots[id].route = null
	_send_bot("navigate", id, order)


func route(id):
	return _bots[id].route if _bots.has(id) else null


func despawn(id):
	_bots.erase(id)
	if status == "ready":
		outbox.append({"type": "despawn", "ids": [id]})


func step(tick, states, time):
	var header = {"tick": tick} if time == null else {"tick": tick, "time": time}
	var columns = {}
	var lacking = Columns.write(states, columns)
	if lacking != "":
		report("invalid_state", "%s is missing for some of the bots" % lacking)
	else:
		_history.keep(header, header.get("time", float(tick) / _tick_rate), columns)
		if status == "ready" and _unanswered < _max_unanswered:
			_send_tick(tick, Columns.merged(columns, header))
	_applied_tick = _answered_tick
	var actions = []
	for state in states:
		var bot = _bots.get(int(state.get("id", -1)))
		var action = null if bot == null else bot.action(tick)
		actions.append(Columns.released(state) if action == null else action)
	return actions


func _start(welcome):
	_history.fit(welcome)
	_backoff.restart(Backoff.UNPROVEN)
	_replay_due = "replay" in welcome["features"]
	maps = welcome.get("maps", [])
	status = "ready"
	_sent_tick = -1
	_answered_tick = -1
	_applied_tick = -1
	_unanswered = 0
	_crowded = false
	var ids = _bots.keys()
	ids.sort()
	for id in ids:
		_bring_back(id)


func _bring_back(id):
	var bot = _bots[id]
	bot.born_after = _sent_tick
	bot.ordered_after = _sent_tick
	_send_bot("spawn", id, bot.spawn)
	if bot.changes.size() > 0:
		_send_bot("configure", id, bot.changes)
	if bot.order.size() > 0:
		_send_bot("navigate", id, bot.order)


func _send_bot(type, id, settings):
	if status == "ready":
		var fields = settings.duplicate(true)
		fields["id"] = id
		outbox.append({"type": type, "bots": [fields]})


func _send_tick(tick, message):
	if _replay_due:
		_replay_due = false
		var first_serials = {}
		for id in _bots:
			if not _bots[id].spawn.has("player"):
				first_serials[id] = _bots[id].first_serial
		outbox += _history.replay(first_serials)
	message["type"] = "tick"
	message["applied_tick"] = _applied_tick if _applied_tick < tick else tick - 1
	if tick > _sent_tick:
		_sent_tick = tick
	_unanswered += 1
	outbox.append(message)


# Godot reads every JSON number as a float, and 7.0 is another dictionary key than 7.
func _take_actions(reply):
	_answered_tick = int(reply["tick"])
	_backoff.restart(Backoff.AFTER_LOSS)
	_unanswered = 0 if _answered_tick >= _sent_tick else max(_unanswered - 1 - reply["skipped"], 0)
	for row in range(reply["id"].size()):
		var bot = _bots.get(int(reply["id"][row]))
		if bot != null and _answered_tick > bot.born_after:
			bot.reply = reply
			bot.row = row
	for error in reply.get("errors", []):
		_take_tick_error(int(error["id"]), error)
	for entry in reply.get("routes", []):
		_take_route(int(entry["id"]), entry)


func _take_tick_error(id, error):
	var age_ticks = _answered_tick - _bots[id].born_after if _bots.has(id) else 0
	if error["code"] == "expired" and age_ticks <= 0:
		return
	if error["code"] == "expired" or (error["code"] == "unknown_bot" and _crowded and age_ticks >= _tick_rate):
		_bring_back(id)
	report(error["code"], error["message"], id)


func _take_route(id, entry):
	if not _bots.has(id) or _answered_tick <= _bots[id].ordered_after:
		return
	if entry.has("error"):
		_bots[id].route = null
		report(entry["error"]["code"], entry["error"]["message"], id)
	else:
		_bots[id].take_route(entry)


func _take_control_reply(reply):
	for row in range(reply.get("seeds", []).size()):
		var bot = _bots.get(int(reply["ids"][row]))
		if bot != null:
			bot.spawn["seed"] = int(reply["seeds"][row])
	for error in reply.get("errors", []):
		_crowded = _crowded or error["code"] == "capacity"
		# An expiry is left to the bot's next tick, whose number tells which life it is about.
		if error["code"] != "expired":
			report(error["code"], error["message"], int(error["id"]))


func _take_error(error):
	if status == "connecting" and error["code"] in FINAL_CODES:
		status = "refused"
		refusal = {"code": error["code"], "message": error["message"], "id": null}
	_crowded = _crowded or error["code"] == "rate_limited"
	_unanswered = max(_unanswered - 1, 0)
	if not moving():
		report(error["code"], error["message"])
