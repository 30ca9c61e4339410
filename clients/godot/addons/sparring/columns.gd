# Bots' states to a tick's columns, and a reply's columns to a bot's action.

const REQUIRED = ["id", "yaw", "pitch", "eye", "target_id", "target", "visible"]
const DEFAULTS = {"target_id": -1, "target": [0, 0, 0], "visible": false}
const BUTTONS = ["fire", "aim_down_sights", "crouch", "jump", "sprint"]


# Adds the columns to `tick`. Returns the name of a field that some state lacks, or "".
static func write(states, tick):
	var fields = {}
	for field in REQUIRED:
		fields[field] = true
	for state in states:
		for field in state:
			fields[field] = true
	for field in fields:
		var column = []
		for state in states:
			var value = state.get(field, DEFAULTS.get(field))
			if typeof(value) == TYPE_NIL:
				return str(field)
			column.append(plain(value))
		tick[field] = column
	return ""


# A value for JSON, which shares nothing with the game's own.
static func plain(value):
	if value is Vector3:
		return [value.x, value.y, value.z]
	return value.duplicate() if value is Array else value


static func merged(older, newer):
	var result = older.duplicate()
	for key in newer:
		var nested = key == "thresholds" and newer[key] is Dictionary and older.get(key) is Dictionary
		result[key] = merged(older[key], newer[key]) if nested else newer[key]
	return result


# The action of the bot in a reply's `row`, `late` ticks after the reply's own.
static func planned(reply, row, late):
	var action = {"served": true, "late_ticks": late}
	for axis in ["yaw", "pitch"]:
		action[axis] = reply[axis][row] if late == 0 else reply["plan_" + axis][row][late - 1]
	for axis in ["move_forward", "move_right"]:
		action[axis] = reply[axis][row]
	for button in BUTTONS:
		action[button] = reply.has(button) and reply[button][row]
	return action


static func route(entry):
	var points = []
	for point in entry["points"]:
		points.append(Vector3(point[0], point[1], point[2]))
	var watch = null if entry["watch"] == null else Vector3(entry["watch"][0], entry["watch"][1], entry["watch"][2])
	return {"points": points, "watch": watch, "arrived": entry["arrived"]}


static func released(state):
	var action = {"served": false, "late_ticks": 0, "move_forward": 0.0, "move_right": 0.0}
	for axis in ["yaw", "pitch"]:
		action[axis] = state.get(axis, 0.0)
	for button in BUTTONS:
		action[button] = false
	return action
