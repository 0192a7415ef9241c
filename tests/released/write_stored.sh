#!/bin/sh
# How stored/ was written: in that folder, by commit e240e3a, from made-up drives alone.
# The files stand for what users have kept, so a later release never writes them again.
set -eu
cellsleuth() { python -m cellsleuth "$@"; }

cellsleuth simulate --minutes 3 --faults 5 --seed 5 --out drive.csv
cellsleuth simulate --count 9 --out questions.jsonl

cellsleuth learn drive-labels.csv --out learned.toml
cellsleuth learn questions.jsonl --out intent.toml \
    --intent "target 500 Mbps, cells may reach 5 km, ignore speed, check weak coverage before overlap"
rm intent-steps.svg

printf '%s\n' "/diagnose" "show drop 2" "/cell_info" |
    cellsleuth chat drive.csv --cells drive-cells.csv --threshold 600 --chats chats.sqlite --resume
# slow.csv was typed by hand. Its default target was 30 Mbps, and its blanks were no drop.
printf '%s\n' "/diagnose" "/sinr_check drop=2" |
    cellsleuth chat slow.csv --mode rules --chats slow-chats.sqlite --resume

cellsleuth eval questions.jsonl --mode rules agent --limit 2 --out run
cellsleuth eval questions.jsonl --row plain:base --max-tokens 4 --limit 1 --out run
rm -f run/.lock

cellsleuth traces --count 2 --candidates 2 --out taught.jsonl
cellsleuth traces --style chat --count 2 --out chat.jsonl
# --balance leaves the folder of finished cases behind, as a stopped run does.
cellsleuth traces questions.jsonl --balance --out stopped.jsonl
rm -f stopped.jsonl stopped.jsonl.cases/.lock

printf '%s\n' "version = 1" "rank = 1" "alpha = 2" "dropout = 0.1" "learning_rate = 1e-4" "epochs = 1" \
    "batch_size = 1" "validation = 0" "max_traces = 1" "response_only = true" "seed = 3" \
    'device = "cpu"' >recipe.toml
cellsleuth train taught.jsonl --config recipe.toml --out adapter
rm adapter/loss.svg
