// Okey for the game @game, exported by okey @release. okey_bot.h explains each name.
using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Text;

namespace @namespace
{
@sharp_structs

    /// <summary>Use one for each thread. A refusal throws a RefusalException.</summary>
    public sealed class OkeyBot
    {
        public const string VERSION = "@version";
@sharp_constants

#if (UNITY_IOS || UNITY_ANDROID) && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "@library";
#endif

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate double Clock();

        static readonly Clock clock = Seconds;
        readonly byte[] workspace = new byte[@workspace_bytes];

        public static sbyte Tile(int colour, int number) { return (sbyte)(13 * colour + number - 1); }

        /// <summary>A request for the first agent, with seed 0 and the export's rules.</summary>
        public static Request Begin()
        {
            Request request;
            NativeBegin(out request);
            return request;
        }

        /// <summary>The history may be null.</summary>
        public Answer Choose(Request request, Move[] history = null)
        {
            Answer answer;
            request.history_count = history == null ? 0 : history.Length;
            int code = NativeChoose(ref request, history, out answer, workspace, clock);
            if (code != OK) throw new RefusalException(code, Text(answer.message, 0));
            return answer;
        }

        /// <summary>A setup with seed 0 and the export's rules.</summary>
        public static Setup BeginSetup()
        {
            Setup setup;
            NativeBeginSetup(out setup);
            return setup;
        }

        /// <summary>A record with the export's rules. All else is absent.</summary>
        public static Record BeginRecord()
        {
            Record record;
            NativeBeginRecord(out record);
            return record;
        }

        public Game Deal(Setup setup)
        {
            Game game;
            Check(NativeDeal(ref setup, out game, workspace));
            return game;
        }

        public Move[] LegalMoves(Game game)
        {
            Moves legal;
            Check(NativeLegalMoves(ref game, out legal, workspace));
            Array.Resize(ref legal.moves, (int)legal.count);
            return legal.moves;
        }

        /// <summary>Any copy of the game stays as it was.</summary>
        public void Play(ref Game game, Move move)
        {
            game.scores = (long[])game.scores.Clone();
            game.opaque = (byte[])game.opaque.Clone();
            Check(NativePlay(ref game, ref move, workspace));
        }

        /// <summary>A request for the first agent, with all that the seat may know.</summary>
        public Request ViewOf(Game game, int seat, out Move[] history)
        {
            Request request = Begin();
            history = new Move[game.move_count];
            Check(NativeViewOf(ref game, seat, ref request, history, workspace));
            Array.Resize(ref history, (int)request.history_count);
            return request;
        }

        public Line[] BreakdownOf(Game game)
        {
            Breakdown breakdown;
            Check(NativeBreakdownOf(ref game, out breakdown, workspace));
            Array.Resize(ref breakdown.lines, (int)breakdown.count);
            return breakdown.lines;
        }

        public Record RecordOf(Game game, out Move[] history)
        {
            Record record;
            history = new Move[game.move_count];
            Check(NativeRecordOf(ref game, out record, history, workspace));
            return record;
        }

        public Game FromRecord(Record record, Move[] history)
        {
            Game game;
            record.move_count = history.Length;
            Check(NativeFromRecord(ref record, history, out game, workspace));
            return game;
        }

        public Match BeginMatch(Setup setup)
        {
            Match match;
            Check(NativeBeginMatch(ref setup, out match, workspace));
            return match;
        }

        public Game NextHand(Match match)
        {
            Game game;
            Check(NativeNextHand(ref match, out game, workspace));
            return game;
        }

        /// <summary>Any copy of the match stays as it was.</summary>
        public void Settle(ref Match match, Game game)
        {
            match.totals = (long[])match.totals.Clone();
            match.places = (long[])match.places.Clone();
            match.opaque = (byte[])match.opaque.Clone();
            Check(NativeSettle(ref match, ref game, workspace));
        }

        public Analysis Analyse(Setup setup, Tiles rack, int indicator)
        {
            Analysis analysis;
            Check(NativeAnalyse(ref setup, ref rack, indicator, out analysis, workspace));
            return analysis;
        }

        // A workspace begins with the rule and the message.
        void Check(int code)
        {
            if (code != OK) throw new RefusalException(code, Text(workspace, sizeof(long)), BitConverter.ToInt32(workspace, 0));
        }

        static string Text(byte[] bytes, int start)
        {
            return Encoding.ASCII.GetString(bytes, start, Array.IndexOf(bytes, (byte)0, start) - start);
        }

#if UNITY_5_3_OR_NEWER
        [AOT.MonoPInvokeCallback(typeof(Clock))]
#endif
        static double Seconds() { return (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency; }

        const CallingConvention C = CallingConvention.Cdecl;

        [DllImport(Library, EntryPoint = "@{library}_begin", CallingConvention = C)]
        static extern int NativeBegin(out Request request);
        [DllImport(Library, EntryPoint = "@{library}_choose", CallingConvention = C)]
        static extern int NativeChoose(
            [In] ref Request request, [In] Move[] history, out Answer answer, byte[] workspace, Clock clock);
        [DllImport(Library, EntryPoint = "@{library}_begin_setup", CallingConvention = C)]
        static extern int NativeBeginSetup(out Setup setup);
        [DllImport(Library, EntryPoint = "@{library}_begin_record", CallingConvention = C)]
        static extern int NativeBeginRecord(out Record record);
        [DllImport(Library, EntryPoint = "@{library}_deal", CallingConvention = C)]
        static extern int NativeDeal([In] ref Setup setup, out Game game, byte[] work);
        [DllImport(Library, EntryPoint = "@{library}_legal_moves", CallingConvention = C)]
        static extern int NativeLegalMoves([In] ref Game game, out Moves moves, byte[] work);
        [DllImport(Library, EntryPoint = "@{library}_play", CallingConvention = C)]
        static extern int NativePlay(ref Game game, [In] ref Move move, byte[] work);
        [DllImport(Library, EntryPoint = "@{library}_view_of", CallingConvention = C)]
        static extern int NativeViewOf([In] ref Game game, int seat, ref Request request, [Out] Move[] history, byte[] work);
        [DllImport(Library, EntryPoint = "@{library}_breakdown_of", CallingConvention = C)]
        static extern int NativeBreakdownOf([In] ref Game game, out Breakdown breakdown, byte[] work);
        [DllImport(Library, EntryPoint = "@{library}_record_of", CallingConvention = C)]
        static extern int NativeRecordOf([In] ref Game game, out Record record, [Out] Move[] history, byte[] work);
        [DllImport(Library, EntryPoint = "@{library}_from_record", CallingConvention = C)]
        static extern int NativeFromRecord([In] ref Record record, [In] Move[] history, out Game game, byte[] work);
        [DllImport(Library, EntryPoint = "@{library}_begin_match", CallingConvention = C)]
        static extern int NativeBeginMatch([In] ref Setup setup, out Match match, byte[] work);
        [DllImport(Library, EntryPoint = "@{library}_next_hand", CallingConvention = C)]
        static extern int NativeNextHand([In] ref Match match, out Game game, byte[] work);
        [DllImport(Library, EntryPoint = "@{library}_settle", CallingConvention = C)]
        static extern int NativeSettle(ref Match match, [In] ref Game game, byte[] work);
        [DllImport(Library, EntryPoint = "@{library}_analyse", CallingConvention = C)]
        static extern int NativeAnalyse([In] ref Setup setup, [In] ref Tiles rack, int indicator, out Analysis analysis, byte[] work);
    }

    public sealed class RefusalException : Exception
    {
        public readonly int Code;
        /// <summary>The rule that a move broke, or RULE_NONE.</summary>
        public readonly int Rule;

        public RefusalException(int code, string message, int rule = 0) : base(message) { Code = code; Rule = rule; }
    }
}
