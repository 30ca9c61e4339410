# The states of the model's last window, from which another server takes a fight over.

var next_serial = 0

var _window_s = INF
var _max_ticks = 256
var _frames = []


func fit(welcome):
	_window_s = welcome["model"]["window"] / welcome["model"]["frame_rate"]
	_max_ticks = welcome["limits"].get("max_replay_ticks", _max_ticks)


# A tick replaces any from its number on, so that a replay always rises.
func keep(header, time_s, columns):
	while _frames.size() > 0 and _frames.back()["header"]["tick"] >= header["tick"]:
		_frames.pop_back()
	while _frames.size() > 0 and (_frames.size() > _max_ticks or time_s - _frames[0]["time_s"] > _window_s):
		_frames.pop_front()
	_frames.append({"serial": next_serial, "header": header, "time_s": time_s, "columns": columns})
	next_serial += 1


# The ticks before the newest, with only the bots in `first_serials`, each from the frame that its life began with.
func replay(first_serials):
	var messages = []
	for i in range(_frames.size() - 1):
		var columns = _frames[i]["columns"]
		var rows = []
		for row in range(columns["id"].size()):
			if _frames[i]["serial"] >= first_serials.get(int(columns["id"][row]), INF):
				rows.append(row)
		if rows.size() == 0:
			continue
		var message = _frames[i]["header"].duplicate()
		message["type"] = "replay"
		for field in columns:
			if field == "actors":
				message[field] = columns[field]
				continue
			message[field] = []
			for row in rows:
				message[field].append(columns[field][row])
		messages.append(message)
	return messages
