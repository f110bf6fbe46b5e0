from clinic.workspace.recording import files_of as files_of
