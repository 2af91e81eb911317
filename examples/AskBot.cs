// An export as a Unity script would use it: one turn for a game of your own, and a whole hand of ours.
//
//     okey export champion --rules classic --target c --out bots
//     mcs examples/AskBot.cs bots/OkeyBot.cs -out:ask.exe
//     LD_LIBRARY_PATH=bots/linux-x64 mono ask.exe
using System;
using System.Linq;
using OkeyClassic;
using static OkeyClassic.OkeyBot;

static class AskBot
{
    const string Colours = "RYBK";

    static Tiles Put(Tiles list, string text)
    {
        list.count = 0;
        foreach (string name in text.Split(new[] { ' ' }, StringSplitOptions.RemoveEmptyEntries))
            list.tiles[list.count++] = Tile(Colours.IndexOf(name[0]), int.Parse(name.Substring(1)));
        return list;
    }

    static string Text(Move move)
    {
        string verb = new[] { "draw", "take", "pass", "show", "discard", "finish" }[move.kind];
        var tiles = move.tiles.Take(move.count).Select(tile => " " + Colours[tile / 13] + (tile % 13 + 1));
        return verb + string.Concat(tiles);
    }

    static void AskForTurn(OkeyBot bot)
    {
        Request request = Begin();
        request.agent = AGENT_CHAMPION;
        request.skill = 0.7;
        request.time_ms = 100;
        request.view.seat = 1;
        request.view.indicator = Tile(YELLOW, 5);
        request.view.stock = 48;
        request.view.rack = Put(request.view.rack, "R1 R2 R3 R4 Y9 Y10 Y11 B4 B5 B6 B7 K1 K8 K9");
        for (int seat = 0; seat < 4; seat++)
            request.view.piles[seat] = Put(request.view.piles[seat], seat == 0 ? "K10" : "");
        var discard = new Move { seat = 0, kind = DISCARD, count = 1, tiles = new sbyte[MAX_MOVE_TILES] };
        discard.tiles[0] = Tile(BLACK, 10);

        Choice turn = bot.Choose(request, new[] { discard }).choices[0];
        Console.WriteLine(string.Join("; ", turn.moves.Take((int)turn.move_count).Select(Text)));

        request.view.stock = 47;
        try { bot.Choose(request); }
        catch (RefusalException refusal) { Console.WriteLine(refusal.Code + ": " + refusal.Message); }
    }

    static void PlayHand(OkeyBot bot)
    {
        Setup setup = BeginSetup();
        setup.seed = 7;
        Game game = bot.Deal(setup);
        Move[] history;
        while (game.over == 0)
        {
            Request request = bot.ViewOf(game, (int)game.seat, out history);
            request.agent = AGENT_CHAMPION;
            Choice turn = bot.Choose(request, history).choices[0];
            foreach (Move move in turn.moves.Take((int)turn.move_count)) bot.Play(ref game, move);
        }

        // A record is the way to save a hand, and to load it again.
        Record record = bot.RecordOf(game, out history);
        game = bot.FromRecord(record, history);
        Line[] lines = bot.BreakdownOf(game);
        var scores = Enumerable.Range(0, 4).Select(seat => lines.Where(line => line.seat == seat).Sum(line => line.points));
        Console.WriteLine(game.move_count + " moves, scores " + string.Join(" ", scores));

        try { bot.Play(ref game, history[0]); }
        catch (RefusalException refusal) when (refusal.Rule == RULE_HAND_OVER) { Console.WriteLine(refusal.Message); }
    }

    static void Main()
    {
        var bot = new OkeyBot();
        AskForTurn(bot);
        PlayHand(bot);
    }
}
