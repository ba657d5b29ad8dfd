import { laneOf } from './services';

const AWS = 'hashicorp/aws';

test('the types of one AWS service share ten calls, and another service has its own', () => {
  expect(laneOf(AWS, 'aws_vpc', true)).toEqual({ name: 'ec2', width: 10 });
  expect(laneOf(AWS, 'aws_subnet', false)).toEqual({ name: 'ec2', width: 10 });
  expect(laneOf(AWS, 'aws_route53_record', true)).toEqual({ name: 'route53', width: 10 });
});

test('S3 is read more widely than it is written', () => {
  expect(laneOf(AWS, 'aws_s3_bucket', true)).toEqual({ name: 's3 reads', width: 40 });
  expect(laneOf(AWS, 'aws_s3_bucket', false)).toEqual({ name: 's3', width: 10 });
});

test('all the types of another binary share ten calls', () => {
  for (const type of ['minio_s3_bucket', 'minio_iam_user'])
    expect(laneOf('aminueza/minio', type, true)).toEqual({ name: '', width: 10 });
});
