using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Text;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Sparring
{
    /// <summary>The msgpack that the protocol uses, since Unity ships no codec. Numbers decode as long or double.</summary>
    static class MsgPack
    {
        const int MaxDepth = 32;

        public static byte[] Encode(object value)
        {
            var output = new MemoryStream();
            Write(output, value);
            return output.ToArray();
        }

        public static object Decode(byte[] frame) => Read(new BinaryReader(new MemoryStream(frame)), 0);

        static void Write(Stream output, object value)
        {
            switch (value)
            {
                case null: output.WriteByte(0xc0); break;
                case bool flag: output.WriteByte(flag ? (byte)0xc3 : (byte)0xc2); break;
                case int number: WriteTagged(output, 0xd2, number, 4); break;
                case long number when number == (int)number: WriteTagged(output, 0xd2, number, 4); break;
                case long number: WriteTagged(output, 0xd3, number, 8); break;
                case float number: WriteTagged(output, 0xca, BitConverter.SingleToInt32Bits(number), 4); break;
                case double number: WriteTagged(output, 0xcb, BitConverter.DoubleToInt64Bits(number), 8); break;
                case ValueTuple<float, float, float> v: Write(output, new[] { v.Item1, v.Item2, v.Item3 }); break;
                case string text:
                    var bytes = Encoding.UTF8.GetBytes(text);
                    WriteTagged(output, 0xdb, bytes.Length, 4);
                    output.Write(bytes, 0, bytes.Length);
                    break;
                case Map map:
                    WriteTagged(output, 0xdf, map.Count, 4);
                    foreach (var (key, item) in map)
                    {
                        Write(output, key);
                        Write(output, item);
                    }
                    break;
                case ICollection list:
                    WriteTagged(output, 0xdd, list.Count, 4);
                    foreach (var item in list) Write(output, item);
                    break;
                default: throw new ArgumentException($"a {value.GetType()} cannot be sent");
            }
        }

        static void WriteTagged(Stream output, byte tag, long bits, int size)
        {
            output.WriteByte(tag);
            while (size-- > 0) output.WriteByte((byte)(bits >> (8 * size)));
        }

        static object Read(BinaryReader input, int depth)
        {
            if (depth > MaxDepth) throw new InvalidDataException("the msgpack is nested too deeply");
            int tag = input.ReadByte();
            return tag switch
            {
                <= 0x7f => (object)(long)tag,
                <= 0x8f => ReadMap(input, tag - 0x80, depth),
                <= 0x9f => ReadList(input, tag - 0x90, depth),
                <= 0xbf => Encoding.UTF8.GetString(ReadBytes(input, tag - 0xa0)),
                0xc0 => null,
                0xc2 or 0xc3 => tag == 0xc3,
                >= 0xc4 and <= 0xc6 => ReadBytes(input, ReadUnsigned(input, 1 << (tag - 0xc4))),
                0xca => (double)BitConverter.Int32BitsToSingle((int)ReadUnsigned(input, 4)),
                0xcb => BitConverter.Int64BitsToDouble(ReadUnsigned(input, 8)),
                >= 0xcc and <= 0xcf => ReadUnsigned(input, 1 << (tag - 0xcc)),
                >= 0xd0 and <= 0xd3 => ReadSigned(input, 1 << (tag - 0xd0)),
                >= 0xd9 and <= 0xdb => Encoding.UTF8.GetString(ReadBytes(input, ReadUnsigned(input, 1 << (tag - 0xd9)))),
                0xdc or 0xdd => ReadList(input, ReadUnsigned(input, 2 << (tag - 0xdc)), depth),
                0xde or 0xdf => ReadMap(input, ReadUnsigned(input, 2 << (tag - 0xde)), depth),
                >= 0xe0 => (long)(tag - 0x100),
                _ => throw new InvalidDataException($"msgpack type 0x{tag:x2} is not part of the protocol"),
            };
        }

        static long ReadUnsigned(BinaryReader input, int size)
        {
            long bits = 0;
            while (size-- > 0) bits = bits << 8 | input.ReadByte();
            return bits;
        }

        static long ReadSigned(BinaryReader input, int size) =>
            ReadUnsigned(input, size) << (64 - 8 * size) >> (64 - 8 * size);

        static byte[] ReadBytes(BinaryReader input, long count) =>
            count <= input.BaseStream.Length - input.BaseStream.Position
                ? input.ReadBytes((int)count)
                : throw new EndOfStreamException();

        static List<object> ReadList(BinaryReader input, long count, int depth)
        {
            var list = new List<object>();
            while (count-- > 0) list.Add(Read(input, depth + 1));
            return list;
        }

        static Map ReadMap(BinaryReader input, long count, int depth)
        {
            var map = new Map();
            while (count-- > 0) map[(string)Read(input, depth + 1)] = Read(input, depth + 1);
            return map;
        }
    }
}
