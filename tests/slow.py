"""Which tests `make quick` leaves out, besides those that carry `@pytest.mark.slow`.

A test is slow if it needs a downloaded model, a browser or a corpus, or takes over a second or so.
"""

from pathlib import Path

TESTS = Path(__file__).parent

FIXTURES = {"browser", "data", "sample", "like_words"}
"""Any test that uses one of these is slow. The last needs a downloaded text model."""

PATHS = {
    "ui",
    "cohort/test_models.py",
    "measures/test_after_edits.py",
    "pipeline/corrections/test_any_edits.py",
    "pipeline/live/test_listener.py",
    "speech/test_audio.py",
    "speech/test_background.py",
    "speech/test_counting.py",
    "speech/test_engine.py",
    "speech/test_first_download.py",
    "speech/test_machines.py",
    "speech/test_parakeet.py",
    "speech/test_spoken_cases.py",
    "speech/test_transcribe.py",
    "tagging/test_clinic_speech.py",
    "tagging/test_prophecy.py",
    "training/test_trainer.py",
}
"""Folders and files whose tests are all slow. A quick run doesn't even import them."""

NAMES = {
    # These download a model.
    "test_every_decoding_ends_with_the_same_tags",
    # These start other processes, each of which imports clinic again.
    "test_99_mb_are_refused_within_5_s_and_1_gb",
    "test_a_kill_during_saves_loses_none_that_was_confirmed",
    "test_a_killed_batch_resumes_to_the_same_tables",
    "test_a_lost_cluster_gives_a_message_and_the_batch_resumes",
    "test_a_second_batch_waits_and_no_row_is_lost",
    "test_several_processes_and_dask_give_the_same_tables",
    "test_the_example_notebook_runs",
    "test_the_queue_goes_on_after_a_database_error",
    # These train and validate a cohort's model.
    "test_a_code_is_no_target",
    "test_a_model_answers_after_the_details_are_attached",
    "test_a_model_gives_no_answer_for_another_recognisers_words",
    "test_a_model_of_one_task_with_a_test_set_says_when_its_rows_change",
    "test_a_model_says_that_it_is_patient_data_and_holds_no_checksum_of_a_label",
    "test_another_spelling_is_no_change_and_a_lost_sheet_is_said",
    "test_each_answer_says_what_has_changed",
    "test_names_with_a_visit_raise_the_question_and_the_answer_gives_chance",
    "test_one_inexact_age_hides_no_confound",
    "test_pitt_by_headers_and_by_folders",
    "test_random_labels_under_subject_id_score_chance",
    "test_random_labels_with_repeat_visits_score_chance",
    "test_the_intervals_cover_the_truth_without_an_effect",
    "test_two_good_branches_beat_either",
    # These take a few seconds for other reasons.
    "test_a_single_step_gives_the_networks_numbers",
    "test_a_soft_speaker_is_no_broadcast",
    "test_chat_with_any_tags_is_valid_and_reads_back_the_same",
    "test_each_frames_mfccs_come_from_that_frame_alone",
    "test_none_is_misread_and_nearly_all_are_read",
    "test_rolling_back_equals_never_having_seen_the_words",
    "test_surprisal_is_that_of_the_streams_prediction",
    "test_the_app_and_the_command_give_equal_rows",
    "test_the_random_edits_are_of_every_kind",
    "test_the_simulated_cohort_is_validated_and_marked",
    # These try many generated cases, or a long transcript, in one go.
    "test_a_correction_stores_only_itself",
    "test_every_word_is_in_exactly_one_answer",
    "test_no_visit_and_no_stated_fact_goes_astray",
    "test_later_words_never_change_a_settled_tag",
    "test_no_repair_is_ill_formed",
    "test_no_scoring_answer_is_a_training_one",
    "test_nobody_gets_anothers_words",
    "test_streaming_equals_batch",
}
"""Slow tests in files whose other tests are quick."""

QUICK_SEEDS = 2
"""A test with a `seed` parameter is quick for the seeds below this, and slow for the rest."""


def is_slow_path(path):
    return any(path.is_relative_to(TESTS / slow) for slow in PATHS)


def is_slow(item):
    """Tell whether a collected test is slow by its place, its name, its fixtures or its seed."""
    if is_slow_path(item.path) or item.originalname in NAMES:
        return True
    if FIXTURES.intersection(item.fixturenames):
        return True
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return parameters.get("seed", 0) >= QUICK_SEEDS
