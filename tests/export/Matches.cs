// Plays a match by its first legal moves, and prints what the calls that the example lacks give.
using System;
using System.Linq;
using OkeyClassic;

static class Matches
{
    static void Main()
    {
        var bot = new OkeyBot();
        Setup setup = OkeyBot.BeginSetup();
        setup.rules.hands = 2;
        Match match = bot.BeginMatch(setup), begun = match;
        Game dealt = bot.NextHand(match);
        for (Game game = dealt; match.over == 0; bot.Settle(ref match, game))
        {
            if (game.over == 1) game = bot.NextHand(match);
            while (game.over == 0) bot.Play(ref game, bot.LegalMoves(game).First());
        }
        // A copy is a position of its own.
        Move[] history;
        View view = bot.ViewOf(dealt, 0, out history).view;
        Analysis analysis = bot.Analyse(setup, view.rack, (int)view.indicator);
        long[] figures = { match.hands, history.Length, bot.NextHand(begun).over, analysis.value, analysis.distance };
        Console.WriteLine(string.Join(" ", figures));
    }
}
