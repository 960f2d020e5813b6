-- Why a worker has no sandbox is a message, so that each reader gets it in their language.
ALTER TABLE workers ALTER sandbox_problem TYPE jsonb USING to_jsonb(sandbox_problem);
