# What the drivers must say differently to Godot 4.


static func read(path):
	return FileAccess.get_file_as_string(path)


static func exists(path):
	return FileAccess.file_exists(path)


static func listen(source, name, listener, method):
	source.connect(name, Callable(listener, method))


static func packed_ids(ids):
	return PackedInt64Array(ids)


static func packed_points(points):
	return PackedVector3Array(points)


static func button_names(names):
	return names.map(func(each): return StringName(each))
