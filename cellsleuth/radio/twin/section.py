"""The twin of one stretch: what the phone would get there after some changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from cellsleuth.drive.log import Flags, Floats, Rows
from cellsleuth.drive.network import Cell, Settings
from cellsleuth.radio.antenna import Pattern, mean_level_db
from cellsleuth.radio.changes import CELL_SETTINGS, Adjustment, changed_cell, changed_settings
from cellsleuth.radio.twin.handovers import Measurements, Mobility, Replay, replay
from cellsleuth.radio.twin.link import Channel, Curve, decibels, milliwatts
from cellsleuth.radio.twin.series import Series
from cellsleuth.radio.twin.stretch import NO_CELL, Stretch

# A sample's own departure from the model fades as a change moves its SINR by this much.
_MEMORY_DB = 3
# Of an SINR under the model's, up to this much is noise. The rest is an Excess.
_NOISE_DB = 3
_SAME_LEAD_DB = 1
_RECOVERED_DB = 6


@dataclass(frozen=True)
class Layer:
    """What the log shows of one frequency."""

    channel: Channel
    curve: Curve
    path_db: float
    """What the usual path adds to a level on open ground."""
    handover_s: float
    """The time's worth of data that a handover costs."""
    scatter: float
    """The standard deviation of the logarithm of throughput around the curve."""


@dataclass(frozen=True)
class Samples:
    """What was logged on a stretch."""

    sinr_db: Floats
    mbps: Floats
    steady: Flags
    """Served throughout by one cell, with a level and an SINR."""
    held: Flags
    """Held back by what no setting changes: load, traffic, or a hole."""
    counted_s: Floats
    """The time that each sample stands for, or 0 in a pause."""
    target_mbps: float


@dataclass(frozen=True)
class Excess:
    """For each sample, the interference that the cells' usual loads do not account for."""

    rival: Rows
    """The column of the strongest other cell."""
    load: Floats
    """How much busier than usual that cell was."""
    unknown_mw: Floats
    """What even its full load would not explain, and no change will remove."""


@dataclass(frozen=True, eq=False)
class Section:
    stretch: Stretch
    samples: Samples
    levels_dbm: Floats
    band: Layer
    pattern: Pattern
    mobility: Mobility
    moments: Measurements

    def columns(self, adjustment: Adjustment) -> list[int]:
        """That of the cell which it changes, if the cell stands here."""
        column = self._column_of.get(adjustment.change.pci)
        here = column is not None and adjustment.reaches(self.stretch.cells[column])
        return [column] if column is not None and here else []

    def shift_db(self, adjustments: Sequence[Adjustment]) -> Floats:
        """The change in each cell's level, from its power and its antenna gain."""
        shift = np.zeros_like(self.levels_dbm)
        on_masts = [each for each in adjustments if each.change.setting in CELL_SETTINGS]
        if moved := sorted({column for each in on_masts for column in self.columns(each)}):
            cells, sight = self._changed(on_masts)[0], self.stretch.sight.columns(moved)
            after = mean_level_db([cells[column] for column in moved], sight, self.pattern)
            shift[:, moved] = after - self._open_ground_db[:, moved]
        return shift

    @cached_property
    def as_driven(self) -> Replay:
        stretch = self.stretch
        first = stretch.first_serving
        return replay(
            self.levels_dbm, stretch.pcis, stretch.settings, first, self.moments, self.mobility
        )

    @cached_property
    def followed(self) -> Flags:
        """Where the replay has the phone on the cell that the log names."""
        return np.asarray((self.as_driven.serving == self.stretch.serving[:, None]).any(axis=1))

    @cached_property
    def sinr_misses_db(self) -> Floats:
        """The logged SINR less that from the levels alone. NaN where the sample is not steady."""
        modelled = self._at(self._sinr_db(self.levels_dbm))
        return np.where(self.samples.steady, self.samples.sinr_db - modelled, np.nan)

    @cached_property
    def modelled_mbps(self) -> Floats:
        """The drive as the twin has it from the levels and the settings alone."""
        return self._along(self.as_driven, self._sinr_db(self.levels_dbm))[1]

    def after(self, adjustments: Sequence[Adjustment]) -> Series:
        stretch, samples, curve = self.stretch, self.samples, self.band.curve
        pcis, settings = stretch.pcis, self._changed(adjustments)[1]
        shift = self.shift_db(adjustments)
        levels = self.levels_dbm + shift
        first = self._first(shift, settings)
        route = replay(levels, pcis, settings, first, self.moments, self.mobility)
        sinr = self._sinr_db(levels, self._extra_mw(levels))
        replayed_sinr, replayed_mbps, replayed = self._along(route, sinr)

        # Where the phone stays on the cell that the log names, the logged figures are moved.
        kept = ~self._diverged(route, shift)
        serving = np.where(kept, stretch.serving, replayed)
        gain_db = self._at(sinr) - self._logged_model_db
        memory = np.where(kept, np.exp(-np.abs(gain_db) / _MEMORY_DB), 0)
        logged_db = np.where(np.isnan(samples.sinr_db), self._logged_model_db, samples.sinr_db)
        moved_db = self._at(sinr) + memory * (logged_db - self._logged_model_db)
        moved_mbps = curve.mbps(moved_db) + memory * (samples.mbps - curve.mbps(logged_db))
        mbps = np.where(kept, moved_mbps, replayed_mbps).clip(0)
        mbps = np.where(samples.held | (serving == NO_CELL), np.fmin(mbps, samples.mbps), mbps)

        doubt = self.band.scatter * np.sqrt(1 - memory**2) + 1e-6
        under = ndtr(np.log(samples.target_mbps / (mbps + 1e-9)) / doubt)
        unmoved = samples.held | (memory == 1)
        was_under = samples.mbps < samples.target_mbps
        under = np.where(unmoved & was_under, 1, np.where(memory == 1, 0, under))
        served = np.where(serving == NO_CELL, np.nan, 0)
        return Series(
            pcis[serving] + served,
            self._at(levels, serving) + served,
            np.where(kept, moved_db, replayed_sinr) + served,
            mbps,
            np.nan_to_num(under) * samples.counted_s,
        )

    def _changed(
        self, adjustments: Sequence[Adjustment]
    ) -> tuple[list[Cell], list[Settings | None]]:
        cells, settings = list(self.stretch.cells), list(self.stretch.settings)
        for each in adjustments:
            for column in self.columns(each):
                cells[column] = changed_cell(cells[column], each.change)
                if entry := settings[column]:
                    settings[column] = changed_settings(entry, each.change)
        return cells, settings

    def _first(self, shift_db: Floats, settings: Sequence[Settings | None]) -> int:
        """The phone comes from where it was, unless the change would have put it elsewhere."""
        first, levels = self.stretch.first_serving, self.levels_dbm[0]
        best = int((levels + shift_db[0]).argmax())
        old, new = self.stretch.settings[best], settings[best]
        behind_db = levels[first] - levels[best]
        # A negative margin may be what sent the phone from the best cell to a weaker one.
        sent_away = old and new and old.a3_margin_db < behind_db <= new.a3_margin_db
        overtaken = shift_db[0, best] - shift_db[0, first] > _SAME_LEAD_DB
        return best if sent_away or overtaken else first

    def _diverged(self, route: Replay, shift_db: Floats) -> Flags:
        """The samples on which the change may put the phone on another cell than was logged."""
        before, logged = self.as_driven, self.stretch.serving
        differs = ((route.serving != before.serving) | (route.switches != before.switches)).any(1)
        lead_db = self._at(shift_db, route.serving[:, -1]) - self._at(shift_db)
        astray = (before.serving != logged[:, None]).any(axis=1) | ~self.samples.steady
        differs |= astray & (lead_db > _SAME_LEAD_DB)
        # The replay places a handover only roughly, so it is kept or replaced as a whole.
        episode = np.cumsum(~astray)
        differs |= astray & (np.bincount(episode, differs) > 0)[episode]
        recovered = self._at(shift_db, route.serving[:, -1]) > _RECOVERED_DB
        return np.where(logged == NO_CELL, recovered, differs)

    def _along(self, route: Replay, sinr_db: Floats) -> tuple[Floats, Floats, Rows]:
        """Each sample's SINR, throughput and main cell."""
        serving, middle = route.serving, route.serving[:, route.serving.shape[1] // 2]
        moments_db = self._at(self.moments.of(sinr_db), serving.ravel()).reshape(serving.shape)
        stays = (serving == middle[:, None]).all(axis=1)
        moments_db = np.where(stays[:, None], self._at(sinr_db, middle)[:, None], moments_db)
        sample_s = self.moments.period_s * serving.shape[1]
        running = (1 - route.switches.sum(axis=1) * self.band.handover_s / sample_s).clip(0)
        mbps = self.band.curve.mbps(moments_db).mean(axis=1) * running
        return moments_db.mean(axis=1), mbps, middle

    def _sinr_db(self, levels_dbm: Floats, extra_mw: Floats | float = 0) -> Floats:
        """Of each cell, were it to serve."""
        unwanted = self.band.channel.unwanted_mw(milliwatts(levels_dbm), self._loads)
        return levels_dbm - decibels(unwanted + extra_mw)

    def _at(self, values: Floats, columns: Rows | None = None) -> Floats:
        """One value for each row: the logged cell's by default."""
        return values[np.arange(len(values)), self.stretch.serving if columns is None else columns]

    @cached_property
    def _logged_model_db(self) -> Floats:
        return self._at(self._sinr_db(self.levels_dbm, self._extra_mw(self.levels_dbm)))

    def _extra_mw(self, levels_dbm: Floats) -> Floats:
        """The excess on each cell, were it to serve. A busy cell does not disturb itself."""
        excess, columns = self.excess, np.arange(levels_dbm.shape[1])
        busy_mw = excess.load * milliwatts(self._at(levels_dbm, excess.rival))
        on_others_mw = busy_mw[:, None] * (columns != excess.rival[:, None])
        return np.asarray(on_others_mw + excess.unknown_mw[:, None])

    @cached_property
    def excess(self) -> Excess:
        misses_db, steady, time_s = self.sinr_misses_db, self.samples.steady, self.stretch.time_s
        is_serving = np.arange(self.levels_dbm.shape[1]) == self.stretch.serving[:, None]
        others_mw = np.where(is_serving, 0, milliwatts(self.levels_dbm))
        rival = others_mw.argmax(axis=1)
        rival_mw = self._at(others_mw, rival).clip(1e-30)
        logged_mw = milliwatts(self._at(self.levels_dbm) - self.samples.sinr_db)
        modelled_mw = logged_mw * milliwatts(misses_db)
        excess_mw = np.where(misses_db < -_NOISE_DB, logged_mw - modelled_mw, 0)
        load = np.minimum(excess_mw / rival_mw, (1 - self._loads[rival]).clip(0))
        unknown_mw = (logged_mw - (modelled_mw + load * rival_mw) * milliwatts(_NOISE_DB)).clip(0)
        if steady.any():
            unknown_mw = np.interp(time_s, time_s[steady], unknown_mw[steady])
        return Excess(rival, load, np.nan_to_num(unknown_mw))

    @cached_property
    def _loads(self) -> Floats:
        steady = self.samples.steady
        return self.band.channel.loads(
            milliwatts(self.levels_dbm[steady]),
            self.stretch.serving[steady],
            self.samples.sinr_db[steady],
        )

    @cached_property
    def _open_ground_db(self) -> Floats:
        return mean_level_db(self.stretch.cells, self.stretch.sight, self.pattern)

    @cached_property
    def _column_of(self) -> dict[int, int]:
        return {cell.pci: column for column, cell in enumerate(self.stretch.cells)}
