"""The bike workshop. The schemas and descriptions of its tools are in manifest.yaml."""

from appointments import (
    book_appointment,
    book_walk_in,
    cancel_appointment,
    list_appointments,
    move_appointment,
    prepare_booking,
    prepare_cancellation,
    prepare_move,
    prepare_walk_in,
)
from availability import free_slots, next_free, week_load
from blocks import block_time, prepare_block
from hooks import check_settings, erase_user, export_user
from selu_kit import serve
from staff_view import show_diary

if __name__ == "__main__":
    serve(
        *(free_slots, next_free, week_load, list_appointments, show_diary),
        *(book_appointment, move_appointment, cancel_appointment, book_walk_in, block_time),
        *(prepare_booking, prepare_move, prepare_cancellation, prepare_walk_in, prepare_block),
        *(check_settings, export_user, erase_user),
    )
