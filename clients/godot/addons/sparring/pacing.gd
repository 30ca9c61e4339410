# Holding ticks back from a transport that queues them out of sight, for one connection.
# Python's pacing.py gives the rule.

const LATE_REPLIES = (
	"replies keep coming later than their plans: the transport sends too slowly, the round trip is too long, or the "
	+ "server is overloaded. Raise plan_ticks, and in Unreal set ThreadTargetFrameTimeInSeconds=0.002"
)
const QUEUE_STREAK = 4
const LEAST_WINDOW = 2
const MOST_WINDOW = 256
const FAULT_SCORE = 20

var window = 0  # how many ticks may await a reply; 0 is any number

var _tick_rate
var _plan_ticks
var _newest_tick = -1
var _answered_tick = -1
var _steps_since_reply = 0
var _held_in_a_row = 0
var _lag = 0
var _streak = 0
var _score = 0
var _reported = false
var _held = {}  # each bot's state at the newest held tick, with the events of all of them


# A transport that was slow on the last connection will be again, and has a replay to send first.
func _init(tick_rate, plan_ticks, last_window):
	_tick_rate = tick_rate
	_plan_ticks = plan_ticks
	window = min(last_window, LEAST_WINDOW)


func stepped(tick):
	_newest_tick = tick
	_steps_since_reply += 1


func holds(states, unanswered):
	if window == 0 or unanswered < window or _held_in_a_row >= _tick_rate / 2.0:
		return false
	for state in states:
		if state.get("kill") or state.get("died"):
			return false
	return true


func hold(states):
	var held = {}
	for state in states:
		held[int(state["id"])] = _with_held_events(state, true)
	_held = held
	_held_in_a_row += 1


# The states with the events of the ticks that were held, or null if none was.
func release(states, has_actors):
	if _held_in_a_row == 0:
		return null
	var merged = []
	for state in states:
		merged.append(_with_held_events(state, has_actors))
	_held = {}
	_held_in_a_row = 0
	return merged


# Returns whether the game is due a `late_replies` fault.
func answered(tick, unanswered):
	var gap = _steps_since_reply
	var lag = _newest_tick - tick
	var starved = _newest_tick - _answered_tick > _plan_ticks
	_streak = _streak + 1 if gap > 0 and lag >= _plan_ticks else 0
	window = _next_window(gap, lag, unanswered)
	_steps_since_reply = 0
	_lag = lag
	_answered_tick = tick
	return gap > 0 and _keep_score(starved)


func _next_window(gap, lag, unanswered):
	if _streak >= QUEUE_STREAK:
		return LEAST_WINDOW
	if window == 0:
		return 0
	if gap > 1:
		return max(LEAST_WINDOW, min(window, unanswered - 1 if lag > _lag else unanswered + 1))
	var wider = window + 1 if gap == 1 else window * 2
	return 0 if wider > MOST_WINDOW else wider


func _keep_score(starved):
	_score = min(_score + 1, FAULT_SCORE) if starved else max(_score - 1, 0)
	var due = _score == FAULT_SCORE and not _reported
	_reported = (_reported or due) and _score > 0
	return due


# A copy, since a game reuses its states and their lists.
func _with_held_events(state, hearing):
	var merged = state.duplicate()
	var held = _held.get(int(state["id"]), {})
	for event in ["fired", "hit"]:
		if _has(state, event) and held.get(event):
			merged[event] = true
	if _has(held, "hurt_by") and (not _has(state, "hurt_by") or int(state["hurt_by"]) == -1):
		merged["hurt_by"] = held["hurt_by"]
	if hearing:
		var heard = {}
		for source in [state, held]:
			for id in source["hears"] if _has(source, "hears") else []:
				heard[int(id)] = true
		merged["hears"] = heard.keys()
	return merged


static func _has(state, field):
	return typeof(state.get(field)) != TYPE_NIL
