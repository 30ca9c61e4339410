# Bots' states to a tick's columns, and a reply's columns to a bot's action.

const Buttons = preload("buttons.gd")
const REQUIRED = ["id", "yaw", "pitch", "eye", "target_id", "target", "visible"]
const DEFAULTS = {"target_id": -1, "target": [0, 0, 0], "visible": false, "sees": [], "hears": [], "hurt_by": -1}
const NONE_HELD = []


# Adds the columns to `tick`, but for `buttons`. Returns what is wrong with the states or the actors, or "".
static func write(states, actors, tick):
	for state in states:
		var type = typeof(state.get("buttons"))
		if type != TYPE_NIL and type < TYPE_ARRAY:
			return "buttons must be a list of the names that are held"
	var lacking = _transpose(states, REQUIRED if actors == null else REQUIRED + ["sees"], DEFAULTS, tick)
	if lacking != "":
		return "%s is missing for some of the bots" % lacking
	for field in ["sees", "hears", "hurt_by"] if actors == null else ["hears", "hurt_by"]:
		if not _names_anyone(tick.get(field, [])):
			tick.erase(field)
	if actors == null:
		return ""
	if not _names_anyone(tick["target_id"]):
		for field in ["target_id", "target", "visible"]:
			tick.erase(field)
	tick["actors"] = {}
	lacking = _transpose(actors, ["id", "team", "position"], {"team": -1}, tick["actors"])
	return "" if lacking == "" else "%s is missing for some of the actors" % lacking


# Returns the name of a field that some row lacks, or "".
static func _transpose(rows, required, defaults, columns):
	var fields = {}
	for field in required:
		fields[field] = true
	for row in rows:
		for field in row:
			fields[field] = true
	fields.erase("buttons")
	for field in fields:
		var column = []
		for row in rows:
			var value = row.get(field)
			if typeof(value) == TYPE_NIL:
				value = defaults.get(field)
			if typeof(value) == TYPE_NIL:
				return str(field)
			column.append(plain(value))
		columns[field] = column
	return ""


# The column holds ids, or lists of them.
static func _names_anyone(column):
	for value in column:
		if (value.size() > 0 if value is Array else int(value) != -1):
			return true
	return false


# A value for JSON, which shares nothing with the game's own.
static func plain(value):
	if value is Vector3:
		return [value.x, value.y, value.z]
	# The packed arrays' types follow Array's.
	return Array(value).duplicate() if typeof(value) >= TYPE_ARRAY else value


static func merged(older, newer):
	var result = older.duplicate()
	for key in newer:
		var nested = key == "thresholds" and newer[key] is Dictionary and older.get(key) is Dictionary
		result[key] = merged(older[key], newer[key]) if nested else newer[key]
	return result


# The action of the bot in a reply's `row`, `late` ticks after the reply's own.
static func planned(reply, row, own_buttons, late):
	var action = {"served": true, "late_ticks": late}
	for axis in ["yaw", "pitch"]:
		action[axis] = reply[axis][row] if late == 0 else reply["plan_" + axis][row][late - 1]
	for axis in ["move_forward", "move_right"]:
		action[axis] = reply[axis][row]
	for button in Buttons.BUILT_IN:
		action[button] = reply.has(button) and reply[button][row]
	action["buttons"] = NONE_HELD
	for button in own_buttons:
		if reply.has(button) and reply[button][row]:
			action["buttons"] = action["buttons"] + [button]
	action["target_id"] = int(reply["target_id"][row]) if reply.has("target_id") else -1
	action["skill"] = reply["skill"][row] if reply.has("skill") else null
	action["weapon"] = int(reply["weapon"][row]) if reply.has("weapon") else -1
	return action


static func route(entry):
	var points = []
	for point in entry["points"]:
		points.append(_vector(point))
	var actions = []
	for action in entry.get("actions", []):
		var ends = {"start": _vector(action["start"]), "end": _vector(action["end"])}
		actions.append(merged({"kind": action["kind"], "point": int(action["point"])}, ends))
	var watch = null if entry["watch"] == null else _vector(entry["watch"])
	var stuck = entry.has("error") and entry["error"]["code"] == "stuck"
	return {"points": points, "watch": watch, "arrived": entry["arrived"], "actions": actions, "stuck": stuck}


static func _vector(point):
	return Vector3(point[0], point[1], point[2])


static func released(state):
	var action = {"served": false, "late_ticks": 0, "target_id": -1, "skill": null, "weapon": -1, "buttons": NONE_HELD}
	for axis in ["yaw", "pitch"]:
		action[axis] = state.get(axis, 0.0)
	for axis in ["move_forward", "move_right"]:
		action[axis] = 0.0
	for button in Buttons.BUILT_IN:
		action[button] = false
	return action
