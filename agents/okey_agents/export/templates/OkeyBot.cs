// Okey bots for the game @game, exported by okey @version. okey_bot.h explains each name.
using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Text;

namespace @namespace
{
@structs

    /// <summary>Use one for each thread.</summary>
    public sealed class OkeyBot
    {
@constants

#if (UNITY_IOS || UNITY_ANDROID) && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "@library";
#endif

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate double Clock();

        static readonly Clock clock = Seconds;
        readonly byte[] workspace = new byte[WORKSPACE_BYTES];

        public static sbyte Tile(int colour, int number) { return (sbyte)(13 * colour + number - 1); }

        /// <summary>A request for the first agent, with seed 0 and the export's rules.</summary>
        public static Request Begin()
        {
            Request request;
            NativeBegin(out request);
            return request;
        }

        /// <summary>The history may be null. A refusal throws a RefusalException.</summary>
        public Answer Choose(Request request, Move[] history = null)
        {
            Answer answer;
            request.history_count = history == null ? 0 : history.Length;
            int code = NativeChoose(ref request, history, out answer, workspace, clock);
            if (code == OK) return answer;
            int length = Array.IndexOf(answer.message, (byte)0);
            throw new RefusalException(code, Encoding.ASCII.GetString(answer.message, 0, length));
        }

#if UNITY_5_3_OR_NEWER
        [AOT.MonoPInvokeCallback(typeof(Clock))]
#endif
        static double Seconds() { return (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency; }

        [DllImport(Library, EntryPoint = "@begin", CallingConvention = CallingConvention.Cdecl)]
        static extern int NativeBegin(out Request request);

        [DllImport(Library, EntryPoint = "@choose", CallingConvention = CallingConvention.Cdecl)]
        static extern int NativeChoose(
            [In] ref Request request, [In] Move[] history, out Answer answer, byte[] workspace, Clock clock);
    }

    public sealed class RefusalException : Exception
    {
        public readonly int Code;

        public RefusalException(int code, string message) : base(message) { Code = code; }
    }
}
