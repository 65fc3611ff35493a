-- The tenant of the current transaction. After a transaction that set it, the setting reads as '', not as null.
CREATE FUNCTION current_organization() RETURNS text LANGUAGE sql STABLE
  RETURN nullif(current_setting('gatewright.organization', true), '');

CREATE TYPE "Role" AS ENUM ('OWNER', 'ADMIN', 'ANALYST', 'VIEWER');

CREATE TYPE "Origin" AS ENUM ('SHIPPED', 'PUBLISHED', 'DRAFT');

CREATE TYPE "PublicationStatus" AS ENUM ('PENDING', 'ACCEPTED', 'REJECTED');

CREATE TYPE "AgentKind" AS ENUM ('ORACLE', 'NOP', 'BASELINE', 'AGENT', 'MULTI_AGENT', 'EXTERNAL');

CREATE TYPE "RunStatus" AS ENUM ('QUEUED', 'RUNNING', 'COMPLETED', 'STOPPED', 'CANCELLED');

CREATE TYPE "Lane" AS ENUM ('scripted', 'model', 'terminal', 'external');

CREATE TYPE "EpisodeStatus" AS ENUM ('QUEUED', 'RUNNING', 'SCORED', 'UNSCORED', 'CANCELLED');

CREATE TYPE "DeliveryStatus" AS ENUM ('PENDING', 'DELIVERED', 'FAILED');

CREATE TABLE "User" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "emailVerified" BOOLEAN NOT NULL,
    "image" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "User_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Session" (
    "id" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "ipAddress" TEXT,
    "userAgent" TEXT,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Account" (
    "id" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "providerId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "password" TEXT,
    "accessToken" TEXT,
    "refreshToken" TEXT,
    "idToken" TEXT,
    "scope" TEXT,
    "accessTokenExpiresAt" TIMESTAMPTZ(3),
    "refreshTokenExpiresAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Account_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Verification" (
    "id" TEXT NOT NULL,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Verification_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "SigningKey" (
    "id" TEXT NOT NULL,
    "publicKey" TEXT NOT NULL,
    "sealedKey" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "SigningKey_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Worker" (
    "id" TEXT NOT NULL,
    "sandboxProblem" TEXT,
    "seenAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Worker_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Organization" (
    "id" TEXT NOT NULL,
    "slug" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "runningQuota" INTEGER,
    "queuedQuota" INTEGER,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Organization_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Member" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "userId" TEXT NOT NULL,
    "role" "Role" NOT NULL,
    "allProjects" BOOLEAN NOT NULL DEFAULT true,
    "projectIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Member_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Invitation" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "email" TEXT NOT NULL,
    "role" "Role" NOT NULL,
    "allProjects" BOOLEAN NOT NULL,
    "projectIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "tokenHash" TEXT NOT NULL,
    "createdById" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Invitation_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "ApiKey" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "name" TEXT NOT NULL,
    "role" "Role" NOT NULL,
    "projectId" TEXT,
    "secretHash" TEXT NOT NULL,
    "hint" TEXT NOT NULL,
    "createdById" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMPTZ(3),
    "lastUsedAt" TIMESTAMPTZ(3),
    "revokedAt" TIMESTAMPTZ(3),

    CONSTRAINT "ApiKey_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "AuditEntry" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "actor" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "details" JSON NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Project" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "slug" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "archivedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Project_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "EnvironmentVersion" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "key" TEXT NOT NULL,
    "version" TEXT NOT NULL,
    "origin" "Origin" NOT NULL,
    "digest" TEXT NOT NULL,
    "manifest" JSON NOT NULL,
    "files" JSON NOT NULL,
    "bundle" TEXT NOT NULL,
    "certification" JSON,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "retiredAt" TIMESTAMPTZ(3),

    CONSTRAINT "EnvironmentVersion_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Publication" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "status" "PublicationStatus" NOT NULL DEFAULT 'PENDING',
    "draft" BOOLEAN NOT NULL,
    "actor" TEXT NOT NULL,
    "source" JSON,
    "certification" JSON,
    "problem" TEXT,
    "versionId" TEXT,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "dueAt" TIMESTAMPTZ(3),

    CONSTRAINT "Publication_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Agent" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "projectId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "kind" "AgentKind" NOT NULL,
    "settings" JSON NOT NULL,
    "sealedKey" TEXT,
    "concurrency" INTEGER NOT NULL,
    "isDefault" BOOLEAN NOT NULL,

    CONSTRAINT "Agent_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Run" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "projectId" TEXT NOT NULL,
    "status" "RunStatus" NOT NULL DEFAULT 'QUEUED',
    "stopReason" TEXT,
    "agentKind" "AgentKind" NOT NULL,
    "agentLabel" TEXT NOT NULL,
    "agentDigest" TEXT NOT NULL,
    "baseline" TEXT,
    "agentId" TEXT,
    "agentSettings" JSON,
    "sealedKey" TEXT,
    "concurrency" INTEGER,
    "tags" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "firstSeed" INTEGER NOT NULL,
    "trials" INTEGER NOT NULL,
    "startedBy" TEXT NOT NULL,
    "catalogTaskKey" TEXT,
    "idempotencyKey" TEXT,
    "tokenBudget" DOUBLE PRECISION,
    "costBudgetUsd" DOUBLE PRECISION,
    "inputTokens" DOUBLE PRECISION,
    "outputTokens" DOUBLE PRECISION,
    "costUsd" DOUBLE PRECISION,
    "sequence" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "startedAt" TIMESTAMPTZ(3),
    "claimedAt" TIMESTAMPTZ(3),
    "finishedAt" TIMESTAMPTZ(3),
    "announcedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Run_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "RunPart" (
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "runId" TEXT NOT NULL,
    "versionId" TEXT NOT NULL,
    "lane" "Lane" NOT NULL,
    "firstOrdinal" INTEGER NOT NULL,
    "planned" INTEGER NOT NULL,
    "started" INTEGER NOT NULL DEFAULT 0,
    "requeued" INTEGER[] DEFAULT ARRAY[]::INTEGER[],
    "scored" INTEGER NOT NULL DEFAULT 0,
    "unscored" INTEGER NOT NULL DEFAULT 0,
    "cancelled" INTEGER NOT NULL DEFAULT 0,
    "running" INTEGER NOT NULL DEFAULT 0,
    "spending" DOUBLE PRECISION[] DEFAULT ARRAY[]::DOUBLE PRECISION[],

    CONSTRAINT "RunPart_pkey" PRIMARY KEY ("runId","versionId")
);

CREATE TABLE "Episode" (
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "runId" TEXT NOT NULL,
    "ordinal" INTEGER NOT NULL,
    "versionId" TEXT NOT NULL,
    "seed" INTEGER NOT NULL,
    "trial" INTEGER NOT NULL,
    "status" "EpisodeStatus" NOT NULL,
    "sequence" INTEGER NOT NULL,
    "attempt" INTEGER NOT NULL DEFAULT 1,
    "leaseId" TEXT,
    "tokenHash" TEXT,
    "restarts" INTEGER NOT NULL DEFAULT 0,
    "stepCount" INTEGER NOT NULL DEFAULT 0,
    "turnCount" INTEGER NOT NULL DEFAULT 0,
    "findings" JSON,
    "workspace" JSON,
    "receipt" TEXT,
    "marks" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "inputTokens" DOUBLE PRECISION,
    "outputTokens" DOUBLE PRECISION,
    "costUsd" DOUBLE PRECISION,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "endedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Episode_pkey" PRIMARY KEY ("runId","ordinal")
);

CREATE TABLE "Turn" (
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "runId" TEXT NOT NULL,
    "ordinal" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "firstStep" INTEGER NOT NULL,
    "stepCount" INTEGER NOT NULL,
    "content" TEXT NOT NULL,

    CONSTRAINT "Turn_pkey" PRIMARY KEY ("runId","ordinal","position")
);

CREATE TABLE "TaskTally" (
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "runId" TEXT NOT NULL,
    "versionId" TEXT NOT NULL,
    "seed" INTEGER NOT NULL,
    "tally" DOUBLE PRECISION[],

    CONSTRAINT "TaskTally_pkey" PRIMARY KEY ("runId","versionId","seed")
);

CREATE TABLE "Lease" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "runId" TEXT NOT NULL,
    "ordinals" INTEGER[],
    "deadline" TIMESTAMPTZ(3),
    "expiresAt" TIMESTAMPTZ(3),

    CONSTRAINT "Lease_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Webhook" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "projectId" TEXT,
    "url" TEXT NOT NULL,
    "sealedSecret" TEXT NOT NULL,
    "enabled" BOOLEAN NOT NULL DEFAULT true,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Webhook_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "WebhookDelivery" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL DEFAULT current_organization(),
    "webhookId" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "status" "DeliveryStatus" NOT NULL DEFAULT 'PENDING',
    "attempts" JSON NOT NULL,
    "dueAt" TIMESTAMPTZ(3),

    CONSTRAINT "WebhookDelivery_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "User_email_key" ON "User"("email");

CREATE UNIQUE INDEX "Session_token_key" ON "Session"("token");

CREATE INDEX "Session_userId_idx" ON "Session"("userId");

CREATE INDEX "Account_userId_idx" ON "Account"("userId");

CREATE INDEX "Verification_identifier_idx" ON "Verification"("identifier");

CREATE UNIQUE INDEX "Organization_slug_key" ON "Organization"("slug");

CREATE INDEX "Member_userId_idx" ON "Member"("userId");

CREATE UNIQUE INDEX "Member_organizationId_userId_key" ON "Member"("organizationId", "userId");

CREATE UNIQUE INDEX "Invitation_tokenHash_key" ON "Invitation"("tokenHash");

CREATE INDEX "Invitation_organizationId_idx" ON "Invitation"("organizationId");

CREATE UNIQUE INDEX "ApiKey_secretHash_key" ON "ApiKey"("secretHash");

CREATE INDEX "ApiKey_organizationId_idx" ON "ApiKey"("organizationId");

CREATE INDEX "AuditEntry_organizationId_id_idx" ON "AuditEntry"("organizationId", "id");

CREATE UNIQUE INDEX "Project_organizationId_id_key" ON "Project"("organizationId", "id");

CREATE UNIQUE INDEX "Project_organizationId_slug_key" ON "Project"("organizationId", "slug");

CREATE INDEX "EnvironmentVersion_organizationId_key_idx" ON "EnvironmentVersion"("organizationId", "key");

CREATE UNIQUE INDEX "EnvironmentVersion_organizationId_id_key" ON "EnvironmentVersion"("organizationId", "id");

CREATE INDEX "Publication_dueAt_idx" ON "Publication"("dueAt");

CREATE UNIQUE INDEX "Agent_projectId_name_key" ON "Agent"("projectId", "name");

CREATE INDEX "Run_projectId_id_idx" ON "Run"("projectId", "id");

CREATE INDEX "Run_finishedAt_idx" ON "Run"("finishedAt");

CREATE INDEX "Run_announcedAt_idx" ON "Run"("announcedAt");

CREATE UNIQUE INDEX "Run_organizationId_id_key" ON "Run"("organizationId", "id");

CREATE UNIQUE INDEX "Run_projectId_idempotencyKey_key" ON "Run"("projectId", "idempotencyKey");

CREATE INDEX "Lease_runId_idx" ON "Lease"("runId");

CREATE UNIQUE INDEX "Webhook_organizationId_id_key" ON "Webhook"("organizationId", "id");

CREATE INDEX "WebhookDelivery_webhookId_id_idx" ON "WebhookDelivery"("webhookId", "id");

CREATE INDEX "WebhookDelivery_dueAt_idx" ON "WebhookDelivery"("dueAt");

ALTER TABLE "Session" ADD CONSTRAINT "Session_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Account" ADD CONSTRAINT "Account_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Member" ADD CONSTRAINT "Member_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Member" ADD CONSTRAINT "Member_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Invitation" ADD CONSTRAINT "Invitation_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "ApiKey" ADD CONSTRAINT "ApiKey_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "ApiKey" ADD CONSTRAINT "ApiKey_organizationId_projectId_fkey" FOREIGN KEY ("organizationId", "projectId") REFERENCES "Project"("organizationId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "AuditEntry" ADD CONSTRAINT "AuditEntry_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Project" ADD CONSTRAINT "Project_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "EnvironmentVersion" ADD CONSTRAINT "EnvironmentVersion_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Publication" ADD CONSTRAINT "Publication_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Agent" ADD CONSTRAINT "Agent_organizationId_projectId_fkey" FOREIGN KEY ("organizationId", "projectId") REFERENCES "Project"("organizationId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Run" ADD CONSTRAINT "Run_organizationId_projectId_fkey" FOREIGN KEY ("organizationId", "projectId") REFERENCES "Project"("organizationId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "RunPart" ADD CONSTRAINT "RunPart_organizationId_runId_fkey" FOREIGN KEY ("organizationId", "runId") REFERENCES "Run"("organizationId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "RunPart" ADD CONSTRAINT "RunPart_organizationId_versionId_fkey" FOREIGN KEY ("organizationId", "versionId") REFERENCES "EnvironmentVersion"("organizationId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Episode" ADD CONSTRAINT "Episode_organizationId_runId_fkey" FOREIGN KEY ("organizationId", "runId") REFERENCES "Run"("organizationId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Turn" ADD CONSTRAINT "Turn_organizationId_runId_fkey" FOREIGN KEY ("organizationId", "runId") REFERENCES "Run"("organizationId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "TaskTally" ADD CONSTRAINT "TaskTally_organizationId_runId_fkey" FOREIGN KEY ("organizationId", "runId") REFERENCES "Run"("organizationId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Lease" ADD CONSTRAINT "Lease_organizationId_runId_fkey" FOREIGN KEY ("organizationId", "runId") REFERENCES "Run"("organizationId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Webhook" ADD CONSTRAINT "Webhook_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Webhook" ADD CONSTRAINT "Webhook_organizationId_projectId_fkey" FOREIGN KEY ("organizationId", "projectId") REFERENCES "Project"("organizationId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "WebhookDelivery" ADD CONSTRAINT "WebhookDelivery_organizationId_webhookId_fkey" FOREIGN KEY ("organizationId", "webhookId") REFERENCES "Webhook"("organizationId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Every sequence is above 0. The condition keeps the planner, which has no statistics on a young run, from choosing
-- this index for look-ups by ordinal and reading the whole run each time.
CREATE INDEX "Episode_changes_idx" ON "Episode"("runId", "sequence") WHERE "sequence" > 0;

-- Tallies are added element by element.
CREATE FUNCTION add_arrays(a float8[], b float8[]) RETURNS float8[] LANGUAGE sql IMMUTABLE STRICT
  RETURN ARRAY(SELECT coalesce(x, 0) + coalesce(y, 0) FROM unnest(a, b) AS pair(x, y));
CREATE AGGREGATE sum_arrays(float8[]) (SFUNC = add_arrays, STYPE = float8[]);

-- A published version never changes, whoever asks. It can only be retired.
CREATE UNIQUE INDEX "EnvironmentVersion_published_key" ON "EnvironmentVersion"("organizationId", "key", "version")
  WHERE "origin" <> 'DRAFT';
CREATE FUNCTION refuse_version_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF to_jsonb(NEW) - 'retiredAt' IS DISTINCT FROM to_jsonb(OLD) - 'retiredAt' THEN
    RAISE EXCEPTION 'An environment version cannot be changed';
  END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER immutable BEFORE UPDATE ON "EnvironmentVersion" FOR EACH ROW EXECUTE FUNCTION refuse_version_change();

-- Two roles that own nothing. Roles belong to the cluster, so another database may have made them already.
DO $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY ARRAY['gatewright_tenant', 'gatewright_system'] LOOP
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = name) THEN
      EXECUTE format('CREATE ROLE %I NOLOGIN', name);
    END IF;
    IF NOT pg_has_role(name, 'MEMBER') THEN
      EXECUTE format('GRANT %I TO CURRENT_USER', name);
    END IF;
  END LOOP;
END $$;
GRANT USAGE ON SCHEMA public TO gatewright_tenant, gatewright_system;

-- The tenant role sees one organization's rows.
DO $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY ARRAY[
    'Organization', 'Member', 'Invitation', 'ApiKey', 'AuditEntry', 'Project', 'EnvironmentVersion', 'Publication',
    'Agent', 'Run', 'RunPart', 'Episode', 'Turn', 'TaskTally', 'Lease', 'Webhook', 'WebhookDelivery'
  ] LOOP
    EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', name);
    EXECUTE format(
      'CREATE POLICY tenant ON %I TO gatewright_tenant USING (%I = (SELECT current_organization()))',
      name, CASE name WHEN 'Organization' THEN 'id' ELSE 'organizationId' END
    );
    EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %I TO gatewright_tenant', name);
  END LOOP;
END $$;
REVOKE UPDATE, DELETE ON "AuditEntry" FROM gatewright_tenant;
REVOKE DELETE ON "EnvironmentVersion" FROM gatewright_tenant;

ALTER TABLE "User" ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY tenant ON "User" TO gatewright_tenant USING (EXISTS (SELECT FROM "Member" WHERE "userId" = "User"."id"));
GRANT SELECT ON "User" TO gatewright_tenant;

-- The system role signs people in, finds waiting work and sweeps. It cannot read a pack, an agent or an episode.
DO $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY ARRAY[
    'User', 'Organization', 'Member', 'Invitation', 'ApiKey', 'Publication', 'Run', 'RunPart', 'Lease', 'WebhookDelivery'
  ] LOOP
    EXECUTE format('CREATE POLICY system ON %I TO gatewright_system USING (true)', name);
  END LOOP;
END $$;
GRANT SELECT, INSERT, UPDATE, DELETE ON "User", "Session", "Account", "Verification", "Worker" TO gatewright_system;
GRANT SELECT, INSERT ON "SigningKey" TO gatewright_system;
GRANT SELECT ON "Organization", "Member", "Invitation", "RunPart" TO gatewright_system;
GRANT SELECT, UPDATE ("lastUsedAt") ON "ApiKey" TO gatewright_system;
GRANT SELECT, UPDATE ("expiresAt") ON "Lease" TO gatewright_system;
GRANT SELECT ("id", "organizationId", "finishedAt", "announcedAt") ON "Run" TO gatewright_system;
GRANT SELECT ("id", "dueAt") ON "Publication", "WebhookDelivery" TO gatewright_system;
