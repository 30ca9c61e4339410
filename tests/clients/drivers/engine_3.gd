# What the drivers must say differently to Godot 3.


static func read(path):
	var file = File.new()
	file.open(path, File.READ)
	return file.get_as_text()


static func exists(path):
	return File.new().file_exists(path)


static func listen(source, name, listener, method):
	source.connect(name, listener, method)


# Its packed integers have 32 bits.
static func packed_ids(ids):
	return PoolIntArray(ids) if Array(PoolIntArray(ids)) == ids else ids


static func packed_points(points):
	return PoolVector3Array(points)


static func button_names(names):
	return PoolStringArray(names)
