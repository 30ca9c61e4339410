# A match across connections, with no I/O and no clock: what to send, and which action each bot takes.

const Backoff = preload("backoff.gd")
const Buttons = preload("buttons.gd")
const Columns = preload("columns.gd")
const History = preload("history.gd")
const Pacing = preload("pacing.gd")
const Recording = preload("recording.gd")
const Roster = preload("roster.gd")
const FINAL_CODES = ["unauthorized", "unsupported_protocol", "unknown_model", "bad_message"]

var status = "connecting"
var refusal = null
var maps = []
var bots = Roster.new()
var outbox = bots.outbox  # messages, for the owner to send
var faults = bots.faults  # {code, message, id} and perhaps change_id, for the owner to report
var recording = Recording.new(faults)

var _hello = {"type": "hello", "protocol": 1, "engine": "godot", "plan_ticks": 8}
var _max_unanswered = 256
var _answered_tick = -1
var _applied_tick = -1
var _unanswered = 0
var _backoff = Backoff.new()
var _buttons = Buttons.new(faults)
var _history = History.new()
var _pacing = Pacing.new(INF, 0, 0)  # each welcome makes another
var _replay_due = false
var _map_changes = {}  # the message that made each block, link and item


func set_options(options):
	_hello = Columns.merged(_hello, options)
	_max_unanswered = options.get("max_unanswered_ticks", _max_unanswered)
	bots.tick_rate = options.get("tick_rate", bots.tick_rate)
	_hello.erase("max_unanswered_ticks")


func awaits_server():
	return status == "connecting" or _unanswered > 0


func awaits_recording():
	return _unanswered > 0 and recording.pending()


# Between a drain and the next welcome, for as long as a failed attempt is no fault.
func moving():
	return status == "connecting" and _backoff.planned


func opened():
	outbox.append(_hello)


# Returns the longest wait before the next attempt, in seconds.
func closed():
	if status == "ready":
		_set_status("connecting")
	recording.abandon()
	return _backoff.next_wait_s()


func receive(message):
	var type = message.get("type", "")
	if type == "welcome":
		_start(message)
	elif type == "draining" and status == "ready":
		_set_status("connecting")
		_backoff.restart(Backoff.AFTER_DRAIN)
		recording.abandon()
	elif type == "error":
		_take_error(message)
	elif type == "actions":
		_take_actions(message)
	elif type in ["spawned", "configured", "despawned", "navigating"]:
		bots.take_control_reply(message)
	elif type in ["blocked", "linked", "placed", "freed"]:
		for error in message.get("errors", []):
			faults.append({"code": error["code"], "message": error["message"], "id": null, "change_id": int(error["id"])})


func spawn(id, settings):
	bots.spawn(id, settings, _history.next_serial)


func block(change_id, place, options):
	var entry = Columns.merged(options, {"id": change_id})
	if typeof(place) >= TYPE_ARRAY:
		entry["box"] = []
		for corner in place:
			entry["box"].append(Columns.plain(corner))
	else:
		entry["region"] = place
	_change_map(change_id, {"type": "block", "blocks": [entry]})


func link(change_id, kind, start, end, options):
	var entry = {"id": change_id, "kind": kind, "start": Columns.plain(start), "end": Columns.plain(end)}
	_change_map(change_id, {"type": "link", "links": [Columns.merged(options, entry)]})


func place_item(change_id, kind, position, options):
	var entry = {"id": change_id, "kind": kind, "position": Columns.plain(position)}
	_change_map(change_id, {"type": "item", "items": [Columns.merged(options, entry)]})


func free_change(change_id):
	_map_changes.erase(change_id)
	if status == "ready":
		outbox.append({"type": "free", "ids": [change_id]})


func step(tick, states, time, actors = null):
	var header = {"tick": tick} if time == null else {"tick": tick, "time": time}
	var columns = {}
	var problem = Columns.write(states, actors, columns)
	var people = bots.people(states)
	if problem != "":
		bots.report("invalid_state", problem)
		recording.lose(tick, people, Recording.REFUSED)
	else:
		_history.keep(header, header.get("time", float(tick) / bots.tick_rate), columns)
		_pacing.stepped(tick)
		var limit = max(_max_unanswered, recording.max_unanswered if people.size() > 0 else 0)
		if status != "ready" or _unanswered >= limit:
			recording.lose(tick, people, Recording.BACKLOG if status == "ready" else Recording.NO_CONNECTION)
		elif people.size() == 0 and _pacing.holds(states, _unanswered):
			_pacing.hold(states)
		else:
			var merged = _pacing.release(states, actors != null)
			if merged != null:
				columns = {}
				Columns.write(merged, actors, columns)
			var message = Columns.merged(columns, header)
			_buttons.write(states, people, message)
			_send_tick(tick, message)
			recording.sent(tick, people, _unanswered)
	_applied_tick = _answered_tick
	var actions = []
	for state in states:
		actions.append(bots.action(tick, state))
	return actions


func _change_map(change_id, message):
	_map_changes[change_id] = message
	if status == "ready":
		outbox.append(message)


func _set_status(newer):
	status = newer
	bots.ready = status == "ready"


func _start(welcome):
	_history.fit(welcome)
	recording.fit(welcome)
	_buttons.fit(welcome)
	_backoff.restart(Backoff.UNPROVEN)
	_replay_due = "replay" in welcome["features"]
	maps = welcome.get("maps", [])
	_set_status("ready")
	_answered_tick = -1
	_applied_tick = -1
	_unanswered = 0
	_pacing = Pacing.new(bots.tick_rate, _hello["plan_ticks"], _pacing.window)
	var change_ids = _map_changes.keys()
	change_ids.sort()
	for change_id in change_ids:
		outbox.append(_map_changes[change_id])
	bots.move_to_new_connection()


func _send_tick(tick, message):
	if _replay_due:
		_replay_due = false
		for past in _history.replay(bots.first_serials()):
			outbox.append(past)
	message["type"] = "tick"
	message["applied_tick"] = _applied_tick if _applied_tick < tick else tick - 1
	if tick > bots.sent_tick:
		bots.sent_tick = tick
	_unanswered += 1
	outbox.append(message)


func _take_actions(reply):
	_answered_tick = int(reply["tick"])
	_backoff.restart(Backoff.AFTER_LOSS)
	_unanswered = 0 if _answered_tick >= bots.sent_tick else max(_unanswered - 1 - reply["skipped"], 0)
	bots.take_actions(_answered_tick, reply, _buttons.of_model)
	if _pacing.answered(_answered_tick, _unanswered):
		bots.report("late_replies", Pacing.LATE_REPLIES)
	recording.answered(reply)


func _take_error(error):
	if status == "connecting" and error["code"] in FINAL_CODES:
		_set_status("refused")
		refusal = {"code": error["code"], "message": error["message"], "id": null}
	bots.crowded = bots.crowded or error["code"] == "rate_limited"
	_unanswered = max(_unanswered - 1 - error.get("skipped", 0), 0)
	if not moving():
		bots.report(error["code"], error["message"])
	if error.has("tick"):
		recording.answered(error)
