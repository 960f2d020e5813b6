"""Checks a run of records: each game by the rules, and each deal against its commitment."""

from referee.messages import Message
from referee.plan import deals
from referee.plan.ids import MatchId
from referee.plan.seating import seating
from referee.records.format import Record
from referee.records.plan import PlanCount
from referee.records.replay import InconsistentError, block_number, replay


class Verifier:
    def __init__(self, commitment: str | None = None) -> None:
        self.commitment = commitment
        self.games = 0
        self.derived = 0
        """Games whose decks were derived from their secret."""
        self.seeded = 0
        self.on_same_deals = 0
        """Games of a gauntlet in which every entrant had the same deals."""
        self.count = PlanCount()
        """With a commitment: only then are the records known to be of one tournament."""
        self._baselines: dict[tuple[str, int], list[str]] = {}
        self._seen: dict[str, set[int]] = {}
        self._previous: Record | None = None

    def check(self, record: Record) -> None:
        """Raises `InconsistentError`."""
        self._check_commitment(record)
        self._check_place_in_plan(record)
        self._check_same_deals(record)
        for _ in replay(record):
            pass
        if self.commitment:
            self.count.add(record)
        self._previous = record
        self.games += 1
        self.derived += bool(record.deal and record.deal.secret)
        self.seeded += bool(record.deal and record.deal.seeded)
        self.on_same_deals += bool(record.deal and record.deal.deals_of is not None)

    def _check_commitment(self, record: Record) -> None:
        deal = record.deal
        if deal and deal.secret and deals.commitment(bytes.fromhex(deal.secret)) != deal.commitment:
            raise InconsistentError(
                Message("record_wrong_secret", "its secret does not match its commitment.")
            )
        if self.commitment is None:
            return
        if deal is not None and deal.commitment != self.commitment:
            raise InconsistentError(
                Message(
                    "record_other_commitment",
                    "its commitment is {found}, not the one given.",
                    found=deal.commitment,
                )
            )
        if deal is None or deal.secret is None:
            raise InconsistentError(
                Message(
                    "record_has_no_secret",
                    "it holds no secret, so its decks cannot be checked against the commitment. "
                    "Export it again when the tournament has ended.",
                )
            )

    def _check_place_in_plan(self, record: Record) -> None:
        """Otherwise a game could borrow the deal of another, or be counted twice."""
        if record.deal is None:
            return
        match = MatchId.of(record.tournament, record.deal.commitment, record.match)
        game, block = str(match.game(record.game)), match.block(block_number(record))
        if (record.id, record.block) != (game, block):
            raise InconsistentError(
                Message(
                    "record_borrowed_deal",
                    "its deal is that of game {game}, in block {block}.",
                    game=game,
                    block=block,
                )
            )
        seen = self._seen.setdefault(f"{record.deal.commitment} {match}", set())
        if record.game in seen:
            raise InconsistentError(Message("record_twice", "it is in the file twice."))
        seen.add(record.game)
        before = self._previous
        if before and (before.block, before.deal) == (record.block, record.deal):
            turned = (record.game - before.game) % record.rules.sides
            if record.seats != before.seats[turned:] + before.seats[:turned]:
                raise InconsistentError(
                    Message(
                        "record_reseated",
                        "its seats are not those of {game}, moved round.",
                        game=before.id,
                    )
                )

    def _check_same_deals(self, record: Record) -> None:
        """Matches share deals only with an earlier match against the same baselines."""
        if record.deal is None or (first := record.deal.deals_of) is None:
            return
        table = sorted(zip(seating(record.rules.sides, record.game), record.seats, strict=False))
        baselines = [name for _, name in table[1:]]
        known = self._baselines.setdefault((record.deal.commitment, first), baselines)
        if first > record.match or baselines != known:
            raise InconsistentError(
                Message(
                    "record_other_baseline",
                    "it has the deals of match {match}, which is not an earlier match against the "
                    "same baselines.",
                    match=first,
                )
            )
