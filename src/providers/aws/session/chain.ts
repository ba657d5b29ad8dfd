// The SDK's own sources of credentials. Loaded only when no keys were given.
import {
  createCredentialChain,
  fromHttp,
  fromIni,
  fromInstanceMetadata,
  fromSSO,
  fromTokenFile,
} from '@aws-sdk/credential-providers';
import type { CredentialSettings } from './credentials';
import type { ClientSettings, Credentials } from './service';

export function credentialChain(
  { profile, region, requestHandler }: Pick<ClientSettings, 'profile' | 'region' | 'requestHandler'>,
  { files, skipMetadataApi }: CredentialSettings,
): () => Promise<Credentials> {
  const { env } = process;
  const settings = { ...files, profile, clientConfig: { requestHandler }, parentClientConfig: { region } };
  // For single sign-on, fromIni looks in the default file whatever it was given.
  const ofProfile = [...(files?.configFilepath ? [fromSSO(settings)] : []), fromIni(settings)];
  // A profile that was named must work: any other source could be another account.
  if (profile ?? env.AWS_PROFILE) return createCredentialChain(...ofProfile);
  const sources = [...ofProfile, fromTokenFile(settings)];
  if (env.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI || env.AWS_CONTAINER_CREDENTIALS_FULL_URI) sources.push(fromHttp({}));
  else if (!skipMetadataApi && env.AWS_EC2_METADATA_DISABLED?.toLowerCase() !== 'true') {
    sources.push(fromInstanceMetadata());
  }
  return createCredentialChain(...sources);
}
