# Godot reads every JSON number as a float, which holds only 53 of an id's 64 bits. So long ids are put in quotes before
# parsing, and `int()`, which every id goes through, reads them whole. RegEx would log an error on each call in Godot 3.2.

const KEYS = ["id", "ids", "target_id"]
const EXACT_DIGITS = 15


static func quoted(json, keys = KEYS):
	for key in keys:
		var label = '"%s":' % key
		var pieces = json.split(label)
		json = pieces[0]
		for i in range(1, pieces.size()):
			json += label + _quote_first_value(pieces[i].lstrip(" "))
	return json


# The value is an id, or a list of them.
static func _quote_first_value(json):
	var start = 1 if json.begins_with("[") else 0
	var value = _before(json, "]").trim_prefix("[") if start == 1 else _before(_before(json, ","), "}")
	var ids = ""
	for item in value.split(","):
		var id = item.strip_edges()
		ids += (',"%s"' if id.length() > EXACT_DIGITS and str(int(id)) == id else ",%s") % id
	return json.substr(0, start) + ids.trim_prefix(",") + json.substr(start + value.length())


static func _before(text, mark):
	return text.substr(0, text.find(mark))  # all of it, at -1
