# A game's own buttons on one connection: which of them the model presses, and which of those that people hold can be
# recorded.

const BUILT_IN = ["fire", "aim_down_sights", "crouch", "jump", "sprint"]
const MOST_NAMES = 16
const LETTERS = "abcdefghijklmnopqrstuvwxyz"
const TAKEN = (
	" actors aim_down_sights applied_tick buttons crouch died errors eye feet fire fired health hears hit hurt_by "
	+ " id jump kill move_forward move_right pitch plan_pitch plan_yaw projectile recoil_pitch recoil_yaw routes "
	+ " sees server_ms skill skipped sprint target target_height target_id target_velocity tick time type velocity "
	+ " visible walls weapon yaw "
)

var of_model = []

var _faults
var _server_records = false
var _recordable = {}


func _init(faults):
	_faults = faults


func fit(welcome):
	of_model = []
	for button in welcome["model"].get("buttons", []):
		if not button in BUILT_IN:
			of_model.append(button)
	_server_records = "buttons" in welcome["features"]
	_recordable = {}


# Adds the column, if a person holds any. A name for which the server would refuse the tick is left out.
func write(states, people, tick):
	for row in range(states.size()):
		var id = int(states[row]["id"])
		if not id in people or typeof(states[row].get("buttons")) == TYPE_NIL:
			continue
		for given in states[row]["buttons"]:
			var button = str(given)  # it may be a StringName
			if not _admit(button, id):
				continue
			if not tick.has("buttons"):
				tick["buttons"] = []
				for _state in states:
					tick["buttons"].append([])
			if not button in tick["buttons"][row]:
				tick["buttons"][row].append(button)


func _admit(button, person):
	if not _recordable.has(button):
		var cause = _obstacle(button)
		if cause != "":
			var message = "the button '%s' is not being recorded: %s" % [button, cause]
			_faults.append({"code": "unrecorded_button", "message": message, "id": person})
		_recordable[button] = cause == ""
	return _recordable[button]


func _obstacle(button):
	if not _server_records:
		return "the server takes only the built-in buttons"
	if button.lstrip(LETTERS + "0123456789_") != "" or button.lstrip(LETTERS) == button or button.length() > 32:
		return "a name is up to 32 of a-z, 0-9 and _, beginning with a letter"
	if (" %s " % button) in TAKEN:
		return "a state or a reply has a field of that name"
	return "a match records at most %d buttons" % MOST_NAMES if _recordable.values().count(true) == MOST_NAMES else ""
