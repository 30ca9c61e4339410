# Which of people's ticks the server has taken, and telling the game of the others.

const BACKLOG = "too many ticks await a reply"
const NO_CONNECTION = "there is no connection"
const REFUSED = "a tick was refused"
const UNANSWERED = "the connection ended before the server answered"
const SMALLEST_BURST = 1500
const DEFAULT_BURST = 5000

var unrecorded_ticks = 0
var max_unanswered = 0  # up to this, a tick that names a person is still sent

var _faults
var _ticks = []  # each tick that no reply has accounted for
var _people = []  # and its people
var _losses = {}


func _init(faults):
	_faults = faults


func pending():
	for people in _people:
		if people.size() > 0:
			return true
	return false


# A fifth of the server's burst is left for a replay and for control messages.
func fit(welcome):
	max_unanswered = int(min(welcome["limits"].get("max_message_burst", SMALLEST_BURST), DEFAULT_BURST) * 4 / 5.0)


func sent(tick, people, unanswered):
	_ticks.append(tick)
	_people.append(people)
	if _ticks.size() > unanswered + max_unanswered:  # the server refuses every tick, so no reply comes
		lose(_ticks.pop_front(), _people.pop_front(), REFUSED)


# An error does not say which message it refuses, so a refused tick shows as one that a later reply lacks.
func answered(reply):
	for later_ticks in range(_ticks.find(int(reply["tick"])), -1, -1):
		var tick = _ticks.pop_front()
		var people = _people.pop_front()
		if later_ticks > reply.get("skipped", 0):
			lose(tick, people, REFUSED)
		else:
			_count_at_fault(people, reply.get("errors", []))
	_end_before(int(reply["tick"]))


func lose(tick, people, cause):
	for id in people:
		if not _losses.has(id):
			_losses[id] = {"ticks": 0, "last_tick": tick}
			_report(id, "person %d is not being recorded: %s" % [id, cause])
		_losses[id]["ticks"] += 1
		if tick > _losses[id]["last_tick"]:
			_losses[id]["last_tick"] = tick
	unrecorded_ticks += people.size()


# The connection has ended.
func abandon():
	while _ticks.size() > 0:
		lose(_ticks.pop_front(), _people.pop_front(), UNANSWERED)


# The client has closed.
func finish():
	abandon()
	_end_before(INF)


func _count_at_fault(people, errors):
	for id in people:
		for error in errors:
			if int(error["id"]) == id:
				unrecorded_ticks += 1
				break


func _end_before(tick):
	var ids = _losses.keys()
	ids.sort()
	for id in ids:
		if _losses[id]["last_tick"] < tick:
			_report(id, "%d of person %d's ticks went unrecorded" % [_losses[id]["ticks"], id])
			_losses.erase(id)


func _report(id, message):
	_faults.append({"code": "unrecorded", "message": message, "id": id})
