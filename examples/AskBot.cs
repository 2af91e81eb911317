// One turn from an exported bot, as a Unity script would ask for it.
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

    static void Main()
    {
        var bot = new OkeyBot();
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
}
